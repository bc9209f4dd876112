#include "apps/python/src/web_page.h"

#include "apps/web/view.h"

namespace cstereo {
namespace python {
namespace {

// The server's thread may be waiting for the GIL, so it is stopped without that.
class WebPage {
 public:
  /// `change` takes a setting's name and text, and returns all the settings or raises.
  WebPage(const std::string& where, const Settings& settings, py::function change)
      : change_(std::move(change)),
        view_(new web::View(web::Access(where), options_of(settings),
                            [this](const OptionRow& row, const std::string& value) {
                              return apply(row.name, value);
                            })) {}

  web::View& view() const {
    if (!view_) throw Error("the page is closed");
    return *view_;
  }

  void close() {
    std::unique_ptr<web::View> view = std::move(view_);
    without_gil([&] { view.reset(); });
    change_ = py::function();  // It refers to our owner, in a cycle that Python cannot see.
  }

 private:
  Options apply(const std::string& name, const std::string& value) const {
    const py::gil_scoped_acquire gil;
    try {
      return options_of(change_(name, value).cast<Settings>());
    } catch (const py::error_already_set& refusal) {
      throw Error(py::str(refusal.value()).cast<std::string>());
    }
  }

  py::function change_;
  std::unique_ptr<web::View> view_;
};

}  // namespace

void bind_web_page(py::module_& module) {
  using Self = const WebPage&;
  py::class_<WebPage>(module, "WebPage")
      .def(py::init<const std::string&, const Settings&, py::function>())
      .def("close", &WebPage::close)
      .def("outputs", [](Self self) { return self.view().outputs(); })
      .def("show", [](Self self, const Frame& frame) { self.view().show(frame); })
      .def("show_settings",
           [](Self self, const Settings& settings) { self.view().show(options_of(settings)); })
      .def("url", [](Self self) { return self.view().url(); });
}

}  // namespace python
}  // namespace cstereo
