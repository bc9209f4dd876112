// cstereo._core: core and the pipeline, for the Python files beside it. cstereo/_core.pyi lists its
// names. Those files check the arrays, keep them alive, and let one thread at a time into a
// matcher.
#include <map>
#include <tuple>

#include "apps/python/src/binding.h"
#include "apps/python/src/device.h"
#include "cstereo/option_table.h"
#include "cstereo/pipeline.h"
#include "cstereo/spelling.h"
#include "cstereo/system.h"
#include "cstereo/verdict.h"
#include "lib/pipeline/frame_images.h"

namespace cstereo {
namespace python {
namespace {

using Picture = std::pair<Pixels, std::string>;
using GeometryFields = std::tuple<int, int, double, double, double, double, double, double>;

struct DeviceMemory {
  std::shared_ptr<void> block;
};

InputImage input_of(const Picture& picture) {
  static const std::map<std::string, PixelFormat> kFormats = {
      {"grey8", PixelFormat::Grey8}, {"grey16", PixelFormat::Grey16}, {"bgr8", PixelFormat::Bgr8},
      {"rgb8", PixelFormat::Rgb8},   {"bgra8", PixelFormat::Bgra8},   {"rgba8", PixelFormat::Rgba8},
      {"bgr16", PixelFormat::Bgr16}, {"rgb16", PixelFormat::Rgb16}};
  InputImage image = view_of<std::uint8_t>(picture.first);
  image.format = kFormats.at(picture.second);
  return image;
}

void compute(DepthMatcher& matcher, const Picture& left, const Picture& right,
             std::map<std::string, Pixels> arrays) {
  DepthOutputs outputs;  // A name that is missing gives a null address, and so an empty view.
  outputs.disparity = view_of<Disparity>(arrays["out"]);
  outputs.confidence = view_of<std::uint8_t>(arrays["confidence"]);
  outputs.depth_m = view_of<float>(arrays["depth_m"]);
  outputs.points = view_of<CloudPoint>(arrays["points"]);
  without_gil([&] { matcher.compute(input_of(left), input_of(right), outputs); });
}

const char* type_of(const OptionRow& row) {
  const char* const kTypes[] = {"toggle", "integer", "real", "choice", "rectangle", "file"};
  return kTypes[static_cast<int>(row.type)];
}

py::tuple describe_option(const std::string& name) {
  const OptionRow& row = option_row(name);
  return py::make_tuple(type_of(row), row.word, row.of_matcher);
}

py::list describe_options() {
  py::list rows;
  for (const OptionRow& row : option_table()) {
    rows.append(
        py::make_tuple(row.name, row.flag, type_of(row), row.help, row.range, row.get(Options())));
  }
  return rows;
}

std::unique_ptr<DepthMatcher> make_matcher(const Settings& settings, const Cameras* cameras) {
  Options options = options_of(settings);
  if (cameras != nullptr) options.rectification = cameras->maps;
  const RectifiedGeometry geometry = cameras != nullptr ? cameras->geometry : RectifiedGeometry();
  std::unique_ptr<DepthMatcher> matcher;
  without_gil([&] { matcher.reset(new DepthMatcher(Matcher(options), geometry)); });
  return matcher;
}

py::object rectified_shape(const DepthMatcher& stereo) {
  const RectifyMaps* maps = stereo.matcher().options().rectification.get();
  if (maps == nullptr) return py::none();
  return py::make_tuple(maps->left.height(), maps->left.width());
}

void bind_matcher(py::module_& module) {
  using Self = const DepthMatcher&;
  py::class_<DepthMatcher>(module, "Matcher")
      .def(py::init(&make_matcher))
      .def("compute", &compute)
      .def("fallback_reason", [](Self self) { return self.matcher().fallback_reason(); })
      .def("options", [](Self self) { return settings_of(self.matcher().options()); })
      .def("rectified_shape", &rectified_shape)
      .def("required_bytes",
           [](Self self, int width, int height) {
             return self.matcher().required_bytes(width, height);
           })
      .def("reset_history", &DepthMatcher::reset_history)
      .def("working_bytes", [](Self self) { return self.matcher().working_bytes(); });
}

std::tuple<int&, int&, double&, double&, double&, double&, double&, double&> tied(
    RectifiedGeometry& g) {
  return std::tie(g.width, g.height, g.focal_px, g.focal_y_px, g.left_cx_px, g.right_cx_px, g.cy_px,
                  g.baseline_m);
}

// The address and the shape of each output that a frame has. Its rows are packed.
using Arrays = std::map<std::string, std::pair<std::uintptr_t, std::vector<int>>>;

struct AddArray {
  Arrays& arrays;

  static int channels(const void*) { return 1; }
  static int channels(const BgrPixel*) { return 3; }
  static int channels(const CloudPoint*) { return 4; }

  void add(const char* name, const void* data, const std::vector<int>& shape) const {
    if (data != nullptr) arrays[name] = {reinterpret_cast<std::uintptr_t>(data), shape};
  }

  template <typename Pixel>
  void operator()(const OutputKind& kind, const ImageView<Pixel>& view) const {
    std::vector<int> shape = {view.height, view.width};
    if (channels(view.data) > 1) shape.push_back(channels(view.data));
    add(kind.name, view.data, shape);
  }
};

Arrays arrays_of(const Frame& frame) {
  Arrays arrays;
  const AddArray visit = {arrays};
  pipeline::each_image(visit, frame);
  visit.add("dsi", frame.dsi.data, {frame.dsi.height, frame.dsi.width, frame.dsi.disparities});
  return arrays;
}

py::object ground_of(const Frame& frame) {
  const Ground& ground = frame.ground;
  if (ground.state == Ground::State::NotAsked) return py::none();
  const char* const kStates[] = {"", "missing", "found", "given", "remembered"};
  return py::make_tuple(kStates[static_cast<int>(ground.state)], ground.height_m, ground.tilt_rad,
                        ground.roll_rad, py::make_tuple(ground.up[0], ground.up[1], ground.up[2]));
}

py::tuple scan_of(const Frame& frame) {
  const Scan& scan = frame.scan;
  return py::make_tuple(scan.ranges_m, scan.clear_m, scan.angle_min_rad, scan.angle_step_rad,
                        scan.blind_range_m, scan.range_max_m, scan.range_min_m);
}

py::object health_of(const Frame& frame) {
  if (!frame.health) return py::none();
  const Health& health = *frame.health;
  const char* const kEvidence[] = {"enough", "too_small", "too_flat", "unrelated"};
  const char* const kKinds[] = {"unrelated", "row_offset", "uneven_rows",
                                "swapped",   "range",      "yaw"};
  py::dict warnings;
  for (const HealthWarning& warning : health.warnings) {
    warnings[kKinds[static_cast<int>(warning.kind)]] = warning.text;
  }
  return py::make_tuple(kEvidence[static_cast<int>(health.evidence)], health.row_offset_px,
                        health.least_disparity, health.greatest_disparity, health.outside_share,
                        health.min_disparity, health.disparities, warnings, frame.health_age);
}

py::tuple fields_of(const Verdict& verdict) {
  return py::make_tuple(to_string(verdict.level), verdict.text);
}

py::tuple correction_of(const Frame& frame) {
  const Correction& c = frame.correction;
  return py::make_tuple(c.rows_px, c.pitch_rad, c.roll_rad, c.yaw_rad, c.left_roll_rad, c.shift_px,
                        c.scale);
}

py::object rig_of(const Frame& frame) {
  if (!frame.rig) return py::none();
  Cameras cameras;
  cameras.geometry = frame.geometry;
  cameras.maps = frame.options.rectification;
  cameras.rig = frame.rig;
  cameras.sizes = {{{frame.rig->width, frame.rig->height}}};
  return py::cast(std::move(cameras));
}

py::list texts_of(const std::vector<Notice>& notices) {
  py::list texts;
  for (const Notice& notice : notices) texts.append(text_of(notice.text));
  return texts;
}

void bind_frame(py::module_& module) {
  py::class_<Frame>(module, "Frame")
      .def("search",
           [](const Frame& self) {
             return std::make_pair(self.options.min_disparity, self.options.disparities);
           })
      .def("depth_geometry", [](Frame& self) { return GeometryFields(tied(self.depth_geometry)); })
      .def("ground", &ground_of)
      .def("scan", &scan_of)
      .def("shows_scan", [](const Frame& self) { return self.options.show_scan; })
      .def("arrays", &arrays_of)
      .def("geometry", [](Frame& self) { return GeometryFields(tied(self.geometry)); })
      .def("health", &health_of)
      .def("verdict", [](const Frame& self) { return fields_of(verdict_on(self)); })
      .def("correction", &correction_of)
      .def("rig", &rig_of)
      .def("cameras",
           [](const Frame& self) {
             return std::make_tuple(to_string(self.left_camera), to_string(self.right_camera),
                                    self.camera_fault);
           })
      .def("notices", [](const Frame& self) { return texts_of(self.notices); })
      .def("times",
           [](const Frame& self) { return std::make_pair(self.time_ns, self.capture_time_ns); });
}

// Only cstereo._io reads image files.
Image<std::uint8_t> read_mask_file(const std::string& path) {
  const py::gil_scoped_acquire gil;
  const py::object io = py::module_::import("cstereo._libraries").attr("libraries")("a mask");
  return io.attr("read_mask")(py::bytes(path)).cast<Image<std::uint8_t>>();
}

std::unique_ptr<Pipeline> make_pipeline(const Settings& settings, bool live) {
  const Pipeline::Mode mode = live ? Pipeline::Mode::Live : Pipeline::Mode::Offline;
  std::unique_ptr<Pipeline> pipeline;
  without_gil([&] { pipeline.reset(new Pipeline(options_of(settings), mode, read_mask_file)); });
  return pipeline;
}

void set_rig(Pipeline& pipeline, const Cameras* cameras) {
  if (cameras == nullptr) return pipeline.set_rig(Rectification());
  if (cameras->rig_for) return pipeline.set_rig(cameras->rig_for);
  if (cameras->rig) return pipeline.set_rig(*cameras->rig);
  Rectification rectification;
  rectification.maps = cameras->maps;
  rectification.view.geometry = cameras->geometry;
  pipeline.set_rig(rectification);
}

HeldPair make_pair(const Picture& left, const Picture& right, std::int64_t time_ns,
                   std::int64_t capture_time_ns, bool after_cut, int origin) {
  TimedPair pair(input_of(left), input_of(right), time_ns, after_cut);
  pair.capture_time_ns = capture_time_ns;
  pair.origin = static_cast<TimedPair::Origin>(origin);
  return {pair, nullptr};
}

unsigned with_shown_scan(unsigned outputs, const Options& options) {
  return (outputs & Frame::kOverlay) != 0 && options.show_scan ? outputs | Frame::kScan : outputs;
}

// The Frame of the program's `outputs`, and the one that also has those for a page's viewers.
std::pair<Frame, Frame> own_and_whole(Frame whole, unsigned outputs) {
  outputs = with_shown_scan(outputs, whole.options);
  Frame own = whole;
  pipeline::keep_only(outputs, own);
  if ((outputs & Frame::kScan) == 0) own.scan = Scan();
  if ((outputs & (Frame::kScan | Frame::kGround)) == 0) own.ground = Ground();
  return {std::move(own), std::move(whole)};
}

// It is one call, so that a Ctrl-C cannot leave the pair in flight.
std::pair<Frame, Frame> process(Pipeline& pipeline, const HeldPair& pair, unsigned outputs,
                                unsigned watched) {
  const unsigned all = with_shown_scan(outputs, pipeline.options()) | watched;
  Frame whole;
  without_gil([&] { whole = pipeline.process(pair.timed, all); });
  return own_and_whole(std::move(whole), outputs);
}

void submit(Pipeline& pipeline, const HeldPair& pair, unsigned outputs, unsigned watched) {
  const unsigned all = with_shown_scan(outputs, pipeline.options()) | watched;
  without_gil([&] { pipeline.submit(pair.timed, all); });
}

std::pair<Frame, Frame> receive(Pipeline& pipeline, unsigned outputs) {
  Frame whole;
  without_gil([&] { whole = pipeline.receive(); });
  return own_and_whole(std::move(whole), outputs);
}

py::list finish(Pipeline& pipeline) {
  std::vector<Notice> notices;
  without_gil([&] { notices = pipeline.finish(); });
  return texts_of(notices);
}

void bind_pipeline(py::module_& module) {
  py::class_<HeldPair>(module, "Pair").def(py::init(&make_pair));
  py::class_<Pipeline>(module, "Pipeline")
      .def(py::init(&make_pipeline))
      .def("finish", &finish)
      .def("process", &process)
      .def("submit", &submit)
      .def("receive", &receive)
      .def("set_rig", &set_rig)
      .def("set_greatest_disparity", &Pipeline::set_greatest_disparity)
      .def("settings", [](const Pipeline& self) { return settings_of(self.options()); })
      .def("set_settings", [](Pipeline& self, const Settings& settings) {
        without_gil([&] { self.set_options(options_of(settings)); });
      });
}

void bind_rig(py::module_& module) {
  py::class_<Cameras>(module, "Rig")
      .def(py::init([](const GeometryFields& fields) {
        Cameras cameras;
        tied(cameras.geometry) = fields;
        return cameras;
      }))
      .def("geometry", [](Cameras& self) { return GeometryFields(tied(self.geometry)); })
      .def("sizes", [](const Cameras& self) { return self.sizes; })
      .def("notes", [](const Cameras& self) {
        py::list notes;
        for (const std::string& note : self.notes) notes.append(text_of(note));
        return notes;
      });
}

py::tuple describe_system() {
  const SystemInfo info = system_info();
  py::list devices;
  for (const DeviceInfo& device : info.devices) {
    devices.append(py::make_tuple(device.name, device.architecture, device.multiprocessors,
                                  device.memory_bytes, device.integrated));
  }
  return py::make_tuple(info.version, info.cuda_version, info.cuda_architectures, info.cuda_problem,
                        devices);
}

void bind_devices(py::module_& module) {
  py::class_<DeviceMemory>(module, "DeviceMemory")
      .def(py::init(
          [](int device, std::size_t bytes) { return DeviceMemory{allocate_on(device, bytes)}; }))
      .def("address", [](const DeviceMemory& self) {
        return reinterpret_cast<std::uintptr_t>(self.block.get());
      });
  module.def("current_device", &current_device);
  module.def("device_of", &device_of);
  module.def("system_info", &describe_system);
  module.def("wait_for", [](int device, std::uintptr_t stream) {
    without_gil([&] { wait_for(device, stream); });
  });
}

void bind(py::module_& module) {
  py::register_local_exception_translator(translate);
  module.attr("VERSION") = CSTEREO_VERSION;
  module.attr("DISPARITY_SCALE") = kDisparityScale;
  module.attr("INVALID_DISPARITY") = kInvalidDisparity;
  module.attr("MAX_IMAGE_SIDE") = kMaxImageSide;
  bind_rig(module);
  bind_matcher(module);
  bind_frame(module);
  bind_pipeline(module);
  module.def("describe_option", &describe_option);
  module.def("describe_options", &describe_options);
  module.def("parse_settings",
             [](const Settings& texts) { return settings_of(options_of(texts)); });
  module.def("spell_as_flags",
             [](bool on) { set_spelling(on ? Spelling::Flag : Spelling::Keyword); });
  module.def("verdict_while_waiting",
             [](double silent_s) { return fields_of(verdict_while_waiting(silent_s)); });
  bind_devices(module);
}

}  // namespace
}  // namespace python
}  // namespace cstereo

PYBIND11_MODULE(_core, module) {
  cstereo::python::bind(module);
}
