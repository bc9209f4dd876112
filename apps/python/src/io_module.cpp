// cstereo._io: files, cameras and ROS's messages, which need OpenCV, GStreamer and yaml-cpp.
// The Python files beside it check the arguments, and keep the arrays alive.
#include <opencv2/imgproc/imgproc.hpp>

#include "apps/python/src/binding.h"
#include "apps/python/src/web_page.h"
#include "cstereo/calibration.h"
#include "cstereo/camera_info.h"
#include "cstereo/capture.h"
#include "cstereo/config.h"
#include "cstereo/data_set.h"
#include "cstereo/io.h"
#include "cstereo/spelling.h"
#include "cstereo/view.h"
#include "lib/base/strings.h"
#include "lib/capture/frame_views.h"
#include "lib/io/earlier_results.h"
#include "lib/io/files.h"
#include "lib/io/ros_image.h"

namespace cstereo {
namespace python {
namespace {

using Path = const std::string&;
using Size = std::pair<int, int>;
using Typed = std::map<std::string, std::string>;  // By the names in hint_table().
using Hints =
    std::tuple<double, double, Size, Size, py::object, double, std::string, double, Typed>;

void fit(Cameras& cameras, const Rig& rig) {
  const Rectification rectification = rectify(rig);
  cameras.geometry = rectification.geometry();
  cameras.maps = rectification.maps;
  cameras.rig = std::make_shared<const Rig>(rig);
  cameras.sizes = {{{rig.width, rig.height}}};
}

CalibrationHints hints_of(const Hints& given) {
  CalibrationHints hints;
  hints.metres_per_unit = std::get<0>(given);
  hints.baseline_m = std::get<1>(given);
  std::tie(hints.width, hints.height) = std::get<2>(given);
  std::tie(hints.left_camera, hints.right_camera) = std::get<3>(given);
  hints.focal_px = std::get<5>(given);
  hints.keys = std::get<6>(given);
  const py::object& fisheye = std::get<4>(given);
  if (!fisheye.is_none()) {
    using Model = CalibrationHints::Model;
    hints.model = py::bool_(fisheye) ? Model::Fisheye : Model::Pinhole;
  }
  hints.field_of_view_deg = std::get<7>(given);
  const Typed& typed = std::get<8>(given);
  for (const HintRow& row : hint_table()) {
    if (typed.count(row.name) != 0) row.set(hints, typed.at(row.name));
  }
  return hints;
}

Cameras read_rig(const std::vector<std::string>& paths, int width, int height, const Hints& given) {
  const CalibrationHints hints = hints_of(given);
  Cameras cameras;
  without_gil([&] {
    const Calibration calibration(paths, hints);
    cameras.notes = calibration.notes();
    if (width != 0 || height != 0)
      return fit(cameras, calibration.rig_for(width, height, &cameras.notes));
    cameras.rig_for = calibration;
    for (const Rig& rig : calibration.rigs()) {
      if (rig.width > 0) cameras.sizes.push_back({{rig.width, rig.height}});
    }
    if (cameras.sizes.size() == 1) {
      fit(cameras, calibration.rig_for(cameras.sizes[0][0], cameras.sizes[0][1]));
    }
  });
  return cameras;
}

void write_rig(Path path, const Cameras& cameras) {
  if (!cameras.rig)
    throw Error("the calibration is not for one size: give read_rig a width and a height");
  const std::string text = to_yaml(*cameras.rig);
  without_gil([&] { support::write_file(path, text.data(), text.size()); });
}

void save_settings(Path path, const Settings& settings) {
  save_options(path, options_of(settings));
}

template <typename Pixel, void (*kWrite)(Path, ImageView<const Pixel>)>
void write_view(Path path, const Pixels& pixels) {
  without_gil([&] { kWrite(path, view_of<const Pixel>(pixels)); });
}

void write_pixels(Path path, const Pixels& pixels, int sample_bytes, int channels) {
  const ImageView<std::uint8_t> view = view_of<std::uint8_t>(pixels);
  const int type = CV_MAKETYPE(sample_bytes == 1 ? CV_8U : CV_16U, channels);
  without_gil([&] {
    write_image(path, {view.height, view.width, type, view.data, view.pitch_bytes});
  });
}

void write_scan(Path path, double angle_min_rad, double angle_step_rad, std::vector<float> ranges_m,
                std::vector<float> clear_m) {
  if (support::extension_of(path) != ".csv")
    throw Error("the scan's file " + path + " must end in .csv");
  Scan scan;
  scan.angle_min_rad = angle_min_rad;
  scan.angle_step_rad = angle_step_rad;
  scan.ranges_m = std::move(ranges_m);
  scan.clear_m = std::move(clear_m);
  const std::string csv = encode_scan(scan);
  without_gil([&] { support::write_file(path, csv.data(), csv.size()); });
}

// Nobody else has seen this Frame yet, so its overlay may still change.
void draw_on_overlay(const Frame& frame) {
  const ImageView<const BgrPixel>& overlay = frame.overlay;
  cv::Mat picture(overlay.height, overlay.width, CV_8UC3, const_cast<BgrPixel*>(overlay.data),
                  overlay.pitch_bytes);
  without_gil([&] { draw_scan(frame, picture); });
}

py::list hint_rows() {
  py::list rows;
  for (const HintRow& row : hint_table())
    rows.append(py::make_tuple(row.name, row.value, row.help));
  return rows;
}

// What cstereo-bag shares with the command.
void bind_command(py::module_& module) {
  py::enum_<io::Content>(module, "Content")
      .value("map", io::Content::Map)
      .value("grey", io::Content::Grey)
      .value("colour", io::Content::Colour)
      .value("cloud", io::Content::Cloud)
      .value("scan", io::Content::Scan)
      .value("times", io::Content::Times);
  module.def("hint_rows", &hint_rows);
  module.def("require_replaceable", &io::require_replaceable);
  module.def("set_aside_later", [](Path first, io::Content content, std::uint64_t pairs) {
    return text_of(io::set_aside_later(first, content, pairs));
  });
  module.def("spell_as_flags",
             [](bool on) { set_spelling(on ? Spelling::Flag : Spelling::Keyword); });
}

void bind_files(py::module_& module) {
  const py::class_<Image<std::uint8_t>> mask(module, "Mask");
  module.def("read_mask", &read_mask);
  module.def("read_rig", &read_rig);
  module.def("read_settings", [](Path path) { return settings_of(load_options(path)); });
  module.def("write_rig", &write_rig);
  module.def("write_settings", &save_settings);
  module.def("write_cloud", &write_view<CloudPoint, write_cloud>);
  module.def("write_depth", &write_view<float, write_depth>);
  module.def("write_disparity", &write_view<Disparity, write_disparity>);
  module.def("write_image", &write_pixels);
  module.def("write_scan", &write_scan);
  module.def("draw_scan", &draw_on_overlay);
}

struct Source {
  std::vector<std::string> notices;
  std::unique_ptr<Capture> capture;
  bool ended = false;
};

std::unique_ptr<Source> open_source(
    const std::vector<std::string>& sources,
    const std::tuple<std::string, Size, int, std::string, bool>& mode,
    const std::tuple<int, std::string, double, double>& csi,
    const std::tuple<double, double, double, bool, bool>& timing,
    const std::vector<std::array<int, 2>>& sizes, bool allow_repeats) {
  CaptureOptions options;
  options.sources = sources;
  options.layout = parse_frame_layout(std::get<0>(mode));
  std::tie(options.camera_width, options.camera_height) = std::get<1>(mode);
  options.camera_fps = std::get<2>(mode);
  if (!std::get<3>(mode).empty()) options.views = capture::parse_views(std::get<3>(mode));
  options.swap = std::get<4>(mode);
  std::tie(options.csi.sensor_mode, options.csi.flip, options.csi.exposure_ms, options.csi.gain) =
      csi;
  std::tie(options.max_skew_ms, options.stall_s, options.give_up_s, options.paced, options.loop) =
      timing;
  options.calibrated_sizes = sizes;
  options.allow_repeats = allow_repeats;
  options.open_folder = [](Path folder) { return play(list_sequence(folder)); };
  std::unique_ptr<Source> source(new Source);
  std::vector<std::string>& notices = source->notices;
  options.on_notice = [&notices](const std::string& text) { notices.push_back(text); };
  without_gil([&] { source->capture.reset(new Capture(options)); });
  return source;
}

py::object read_source(Source& source, int timeout_ms) {
  CapturedPair pair;
  Capture::Status status = Capture::Status::End;
  without_gil([&] { status = source.capture->read(pair, std::chrono::milliseconds(timeout_ms)); });
  source.ended = status == Capture::Status::End;
  if (status != Capture::Status::Pair) return py::none();
  return py::cast(HeldPair{source.capture->timed(pair), pair.pixels});
}

py::list take_notices(Source& source) {
  py::list texts;
  for (const std::string& notice : source.notices) texts.append(text_of(notice));
  source.notices.clear();
  return texts;
}

py::tuple counts_of(const Source& source) {
  const CaptureCounts counts = source.capture->counts();
  return py::make_tuple(counts.dropped, counts.unpaired, counts.reconnections, counts.damaged);
}

void bind_source(py::module_& module) {
  py::class_<Source>(module, "Source")
      .def(py::init(&open_source))
      .def("close", [](Source& self) { without_gil([&] { self.capture.reset(); }); })
      .def("counts", &counts_of)
      .def("ended", [](const Source& self) { return self.ended; })
      .def("live", [](const Source& self) { return self.capture->live(); })
      .def("read", &read_source)
      .def("take_notices", &take_notices);
}

using Numbers = std::vector<double>;
using InfoFields =
    std::tuple<std::array<int, 8>, std::string, std::string, Numbers, Numbers, Numbers, Numbers>;

CameraInfo info_of(const InfoFields& fields) {
  const std::array<int, 8>& n = std::get<0>(fields);
  CameraInfo info = {n[0], n[1], n[2], n[3], Rect(n[4], n[5], n[6], n[7]), "", {}, {}, {}, {}, ""};
  std::tie(std::ignore, info.distortion_model, info.frame_id, info.d, info.k, info.r, info.p) =
      fields;
  return info;
}

Cameras rig_of_messages(const InfoFields& left, const InfoFields& right, bool rectified) {
  Cameras cameras;
  without_gil(
      [&] { fit(cameras, rig_from(info_of(left), info_of(right), rectified, cameras.notes)); });
  return cameras;
}

// Grey or BGR. It may share the pixels of its message.
struct Decoded {
  cv::Mat pixels;
};

Decoded decode_raw(const std::string& topic, const py::buffer& data, std::uint32_t width,
                   std::uint32_t height, std::uint32_t step, const std::string& encoding,
                   bool big_endian) {
  const py::buffer_info bytes = data.request();
  Decoded decoded;
  without_gil([&] {
    const robot::Picture picture =
        robot::decode(topic, {width, height, step, encoding, big_endian},
                      static_cast<const std::uint8_t*>(bytes.ptr), bytes.size);
    if (picture.encoding()[0] != 'r') {
      decoded.pixels = picture.pixels;
    } else {
      cv::cvtColor(picture.pixels, decoded.pixels, cv::COLOR_RGB2BGR);
    }
  });
  return decoded;
}

// image_transport compresses a Bayer mosaic as if it were grey, and `format` then begins with its
// encoding, as in "bayer_rggb8; png compressed".
Decoded decode_compressed(const std::string& topic, const std::string& bytes,
                          const std::string& format) {
  Decoded decoded;
  without_gil([&] {
    const cv::Mat image = decode_image(topic, bytes);
    decoded.pixels = image;
    if (!text::starts_with(format, "bayer_") || image.channels() != 1) return;
    const auto whole = [](std::size_t number) { return static_cast<std::uint32_t>(number); };
    const robot::ImageLayout layout = {whole(image.cols), whole(image.rows), whole(image.step),
                                       format.substr(0, format.find(';')), false};
    decoded.pixels = robot::decode(topic, layout, image.data, image.step * image.rows).pixels;
  });
  return decoded;
}

py::tuple layout_of(const Decoded& decoded) {
  const cv::Mat& pixels = decoded.pixels;
  return py::make_tuple(reinterpret_cast<std::uintptr_t>(pixels.data),
                        py::make_tuple(pixels.rows, pixels.cols, pixels.channels()),
                        py::make_tuple(pixels.step[0], pixels.elemSize(), pixels.elemSize1()));
}

void bind_messages(py::module_& module) {
  py::class_<Decoded>(module, "Decoded").def("layout", &layout_of);
  module.def("decode_compressed", &decode_compressed);
  module.def("decode_raw", &decode_raw);
  module.def("rig_of_messages", &rig_of_messages);
}

void bind(py::module_& module) {
  py::register_local_exception_translator(translate);
  set_spelling(Spelling::Keyword);
  bind_command(module);
  bind_files(module);
  bind_source(module);
  bind_messages(module);
  bind_web_page(module);
}

}  // namespace
}  // namespace python
}  // namespace cstereo

PYBIND11_MODULE(_io, module) {
  cstereo::python::bind(module);
}
