#include "apps/cstereo/common/window.h"

#include <dlfcn.h>

#include <cstdlib>
#include <opencv2/highgui/highgui.hpp>
#include <utility>

#include "cstereo/error.h"
#include "lib/io/opencv_compat.h"

namespace cstereo {
namespace display {
namespace {

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value ? value : "";
}

// highgui's toolkits abort the program if they cannot connect, so we try first, with the library
// that they use. Where that is missing, the toolkit is one that does without.
bool x_server_refuses() {
  void* xcb = ::dlopen("libxcb.so.1", RTLD_LAZY | RTLD_NODELETE);
  if (!xcb) return false;
  const auto connect = reinterpret_cast<void* (*)(const char*, int*)>(::dlsym(xcb, "xcb_connect"));
  const auto has_error = reinterpret_cast<int (*)(void*)>(::dlsym(xcb, "xcb_connection_has_error"));
  const auto disconnect = reinterpret_cast<void (*)(void*)>(::dlsym(xcb, "xcb_disconnect"));
  void* connection = connect(nullptr, nullptr);
  const bool refused = has_error(connection) != 0;
  disconnect(connection);
  ::dlclose(xcb);
  return refused;
}

void remember_pointer(int, int x, int y, int, void* pointer) {
  *static_cast<cv::Point*>(pointer) = cv::Point(x, y);
}

}  // namespace

Window::Window(std::string title, const std::string& remedy) : title_(std::move(title)) {
  const std::string display = variable("DISPLAY");
  const std::string advice = " for the window: " + remedy;
  if (display.empty() && variable("WAYLAND_DISPLAY").empty()) {
    throw Error("there is no display" + advice);
  }
  if (!display.empty() && x_server_refuses()) {
    throw Error("cannot open the display " + display + advice);
  }
}

Window::~Window() {
  if (size_.area() == 0 || closed_) return;
  cv::destroyAllWindows();
}

void Window::show(const cv::Mat& picture) {
  if (closed_) return;  // imshow would open it again.
  if (size_.area() == 0) {
    cv::namedWindow(title_, support::kResizableBareWindow);
    cv::setMouseCallback(title_, remember_pointer, &pointer_);
  }
  cv::imshow(title_, picture);
  if (picture.size() != size_) cv::resizeWindow(title_, picture.cols, picture.rows);
  size_ = picture.size();
}

// Of a closed window, Qt says that it is not visible or throws, and GTK knows nothing.
bool Window::was_closed() {
  try {
    const bool visible = cv::getWindowProperty(title_, support::kWindowIsVisible) > 0;
    seen_visible_ = seen_visible_ || visible;
    return seen_visible_ ? !visible : cv::getWindowProperty(title_, cv::WND_PROP_AUTOSIZE) < 0;
  } catch (const cv::Exception&) {
    return true;
  }
}

int Window::poll() {
  if (size_.area() == 0 || closed_) return kNoKey;
  const int key = CSTEREO_WAIT_KEY(1);
  closed_ = was_closed();
  if (closed_) return kEscape;
  // GTK puts modifiers above bit 16. Codes from 128 are arrows, Shift and the like.
  return key >= 0 && (key & 0xffff) < 128 ? key & 0xffff : kNoKey;
}

}  // namespace display
}  // namespace cstereo
