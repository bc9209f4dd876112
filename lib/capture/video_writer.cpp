#include "cstereo/video_writer.h"

#include <gst/app/gstappsrc.h>

#include <algorithm>
#include <functional>
#include <system_error>

#include "lib/base/passwords.h"
#include "lib/capture/background_task.h"
#include "lib/capture/media_pipeline.h"
#include "lib/capture/video_frame.h"
#include "lib/io/files.h"

namespace cstereo {
namespace {

using capture::Clock;

constexpr int kQueuedPictures = 2;
constexpr std::chrono::seconds kSinkTimeout(20);

Error sink_timeout() {
  return Error("it took nothing for " + std::to_string(kSinkTimeout.count()) + " s");
}

// A sink that is stuck in a write, as to a pipe that nobody reads, cannot be stopped.
void dispose(capture::MediaPipeline* pipeline) {
  try {
    capture::BackgroundTask([pipeline] { delete pipeline; }).finishes_within(capture::kStopLimit);
  } catch (const std::system_error&) {
    delete pipeline;  // There is no thread to be had.
  }
}

// Empty for an extension that is no video's.
std::string encoder_for(const std::string& extension) {
  const std::string jpeg = "jpegenc quality=90 ! ";
  if (extension == ".mkv") return jpeg + "matroskamux";
  if (extension == ".avi") return "videorate ! " + jpeg + "avimux";  // AVI has no timestamps.
  if (extension == ".webm") return "vp8enc deadline=1 target-bitrate=4000000 ! webmmux";
  if (extension == ".mp4" && capture::has_element("x264enc")) {
    return "x264enc speed-preset=ultrafast tune=zerolatency pass=qual ! mp4mux";
  }
  return extension == ".mp4" || extension == ".mov" ? jpeg + "qtmux" : "";
}

// Pictures come when they are due. A sink that also kept time would drop all those after a pause.
void unsync(GstElement* sink) {
  if (g_object_class_find_property(G_OBJECT_GET_CLASS(sink), "sync")) {
    g_object_set(sink, "sync", FALSE, nullptr);
  }
}

bool takes(GstPad* pad, const GstCaps* caps) {
  const capture::Owned<GstCaps> taken(pad ? gst_pad_query_caps(pad, nullptr) : nullptr);
  return taken && gst_caps_can_intersect(taken.get(), caps);
}

// Given RGB, an encoder picks a sampling that RTP payloaders and most players refuse. So a pipeline
// gets I420 if it has an encoder that takes it. Any other gets the pictures as they are.
void prefer_i420(const capture::MediaPipeline& pipeline) {
  const capture::Owned<GstCaps> i420(gst_caps_from_string("video/x-raw,format=I420"));
  GstElement* filter = pipeline.element("cstereo_format");
  if (!takes(capture::pad_of(filter, "sink").get(), i420.get())) return;
  for (GstElement* element :
       capture::elements_of(gst_bin_iterate_recurse(GST_BIN(pipeline.get())))) {
    GstElementFactory* factory = gst_element_get_factory(element);
    if (factory && gst_element_factory_list_is_type(factory, GST_ELEMENT_FACTORY_TYPE_ENCODER) &&
        gst_element_factory_can_sink_any_caps(factory, i420.get())) {
      g_object_set(filter, "caps", i420.get(), nullptr);
    }
  }
}

capture::Owned<GstBuffer> copy_of(const InputImage& picture) {
  const std::size_t row_bytes = picture.width * bytes_per_pixel(picture.format);
  const std::size_t pitch = GST_ROUND_UP_4(row_bytes);
  capture::Owned<GstBuffer> buffer = capture::new_buffer(pitch * picture.height);
  for (int y = 0; y < picture.height; ++y) {
    gst_buffer_fill(buffer.get(), y * pitch, picture.crop({0, y, picture.width, 1}).data,
                    row_bytes);
  }
  return buffer;
}

}  // namespace

struct VideoWriter::State {
  void build(const std::string& sink) {
    pipeline.reset(new capture::MediaPipeline("appsrc name=cstereo_feeder format=time ! "
                                              "videoconvert ! capsfilter name=cstereo_format ! " +
                                                  sink,
                                              capture::MediaPipeline::Warnings::Fail),
                   dispose);
    feeder = GST_APP_SRC(pipeline->element("cstereo_feeder"));
    if (is_file)
      g_object_set(pipeline->element("cstereo_file"), "location", target.c_str(), nullptr);
    prefer_i420(*pipeline);
    if (sink.find(" sync=") != std::string::npos) return;
    for (GstElement* each : capture::elements_of(gst_bin_iterate_sinks(GST_BIN(pipeline->get()))))
      unsync(each);
  }

  void start(const InputImage& picture) {
    caps = capture::raw_caps(picture, frame_rate);
    gst_util_set_object_arg(G_OBJECT(feeder), "caps", caps.c_str());
    // Opening a pipe waits for its reader.
    capture::BackgroundTask opening(
        std::bind(&capture::MediaPipeline::set_state, pipeline, GST_STATE_PLAYING));
    if (!opening.finishes_within(kSinkTimeout)) throw sink_timeout();
    opening.rethrow();
  }

  // Until `done`, which is told whether the stream has ended.
  void wait(const std::function<bool(bool)>& done) {
    const Clock::time_point start = Clock::now();
    for (int pause_ms = 0; !done(pipeline->wait_for_end(std::chrono::milliseconds(pause_ms)));
         pause_ms = 1) {
      if (Clock::now() - start > kSinkTimeout) throw sink_timeout();
    }
  }

  void write(const InputImage& picture, std::int64_t time_ns) {
    if (picture.memory != Memory::Host || !picture.data)
      throw Error("a picture is not on the host");
    if (caps.empty()) start(picture);
    if (capture::raw_caps(picture, frame_rate) != caps) throw Error("the pictures changed shape");
    capture::Owned<GstBuffer> buffer = copy_of(picture);
    const guint64 most = kQueuedPictures * gst_buffer_get_size(buffer.get());
    wait([&](bool ended) {
      if (ended) throw Error("its sink has ended");
      return gst_app_src_get_current_level_bytes(feeder) < most;
    });
    // Matroska counts whole milliseconds.
    last_ns = std::max<std::int64_t>(time_ns, last_ns + GST_MSECOND);
    GST_BUFFER_PTS(buffer.get()) = last_ns;
    GST_BUFFER_DURATION(buffer.get()) = static_cast<GstClockTime>(GST_SECOND / frame_rate);
    gst_app_src_push_buffer(feeder, buffer.release());
  }

  // Names the target in any failure, after which the pipeline is of no more use.
  void attempt(const std::function<void()>& step) {
    try {
      step();
    } catch (const Error& error) {
      pipeline.reset();
      throw Error("cannot write " + (is_file ? target : "to the sink's pipeline") + ": " +
                  support::without_passwords(error.what(), target));
    }
  }

  std::string target, caps;
  bool is_file = false;
  double frame_rate = 30;
  std::int64_t last_ns = -GST_MSECOND;
  std::shared_ptr<capture::MediaPipeline> pipeline;
  GstAppSrc* feeder = nullptr;
};

VideoWriter::VideoWriter(const std::string& target) : state_(new State) {
  State& state = *state_;
  state.target = target;
  const std::string encoder = encoder_for(support::extension_of(target));
  // Both "a ! b.mkv" and "matroskamux ! filesink location=b.mkv" end like a file's name.
  const bool is_pipeline = capture::looks_like_pipeline(target) &&
                           (encoder.empty() || target.find(" location=") != std::string::npos);
  if (!is_pipeline && (encoder.empty() || target.find("://") != std::string::npos)) {
    throw OptionError(
        "a video's name must end in .mkv, .avi, .mov, .mp4 or .webm, or be a pipeline");
  }
  state.is_file = !is_pipeline;
  if (state.is_file) support::require_writable(target);
  state.attempt(
      [&] { state.build(is_pipeline ? target : encoder + " ! filesink name=cstereo_file"); });
}

VideoWriter::~VideoWriter() = default;

bool VideoWriter::writes_file() const {
  return state_->is_file;
}

void VideoWriter::set_frame_rate(double frames_per_second) {
  if (!state_->caps.empty() || !(frames_per_second > 0)) return;
  state_->frame_rate = std::min(std::max(frames_per_second, 0.01), 1000.0);
}

void VideoWriter::write(const InputImage& picture, std::int64_t time_ns) {
  state_->attempt([&] {
    if (!state_->pipeline) throw Error("it is closed");
    state_->write(picture, time_ns);
  });
}

void VideoWriter::finish() {
  State& state = *state_;
  if (state.pipeline && !state.caps.empty()) {
    gst_app_src_end_of_stream(state.feeder);
    state.attempt([&] { state.wait([](bool ended) { return ended; }); });
  }
  state.pipeline.reset();
}

}  // namespace cstereo
