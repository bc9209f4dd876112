#include "apps/cstereo/live/web/view.h"

#include "cstereo/config.h"
#include "lib/base/strings.h"

namespace cstereo {
namespace web {
namespace {

constexpr std::chrono::seconds kWatchedFor(3);

constexpr const char* kPage =
#include "page.inc"
    ;

Picture picture_in(const Request& request) {
  return request.query.count("view") ? parse_picture(request.query.at("view")) : Picture::Overlay;
}

double place_in(const Request& request, const char* axis) {
  double place = 0;
  return text::parse_number(field(request.query, axis), place) ? place : 0.5;
}

// The backend is the one that this machine chose, which another may lack.
std::string settings_file(Options options) {
  options.backend = Backend::Auto;
  return encode_options(options);
}

}  // namespace

View::View(const Access& access, Options options, Apply apply)
    : options_(std::move(options)),
      apply_(std::move(apply)),
      server_(access, [this](const Request& request) { return answer(request); }) {}

unsigned View::outputs() const {
  const Clock::time_point now = Clock::now();
  const Lock lock(mutex_);
  unsigned outputs = 0;
  for (int i = 0; i < kPictures; ++i) {
    if (now < watched_until_[i]) outputs |= outputs_for(static_cast<Picture>(i));
  }
  return outputs;
}

void View::show(const Frame* frame, std::string statistics, double silent_s) {
  const Lock lock(mutex_);
  if (frame != nullptr) {
    shown_.frame = *frame;
    ++shown_.serial;
  }
  shown_.statistics = std::move(statistics);
  shown_.silent_s = silent_s;
}

Shown View::watch(const Request& request) {
  const int picture = static_cast<int>(picture_in(request));
  const Lock lock(mutex_);
  watched_until_[picture] = Clock::now() + kWatchedFor;
  return shown_;
}

Response View::change(const std::string& name, const std::string& value) {
  const OptionRow& row = option_row(name);
  if (!has_control(row)) return plain(kForbidden, name + " can be given only at the start");
  {
    const Lock lock(mutex_);
    if (shown_.serial == 0) throw Error("settings can be changed once the first pair has come");
  }
  options_ = apply_([&](Options& options) { row.set(options, text::trimmed(value)); });
  return plain(kOk, row.get(options_));
}

Response View::answer(const Request& request) {
  const std::string route = request.method + " " + request.path, setting = "PUT /settings/";
  if (route == "GET /") return {kOk, "text/html; charset=utf-8", kPage};
  if (route == "GET /controls") return {kOk, "application/json", controls_json()};
  if (route == "GET /state") {
    return {kOk, "application/json",
            state_json(watch(request), options_, place_in(request, "x"), place_in(request, "y"),
                       pictures_.encoded())};
  }
  if (route == "GET /picture.jpg") {
    const Shown shown = watch(request);
    const std::string& jpeg = pictures_.jpeg(picture_in(request), shown.frame, shown.serial);
    return {jpeg.empty() ? kNoContent : kOk, "image/jpeg", jpeg};
  }
  if (route == "GET /settings.yaml") {
    return {kOk, "application/yaml", settings_file(options_)};
  }
  if (text::starts_with(route, setting)) return change(route.substr(setting.size()), request.body);
  return plain(kNotFound, "There is no such page.");
}

}  // namespace web
}  // namespace cstereo
