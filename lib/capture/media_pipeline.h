// A GStreamer pipeline that is owned, and whose failures read as one line. Every call here and in
// the rest of this library exists in GStreamer 1.2.
#pragma once

#include <gst/app/gstappsrc.h>
#include <gst/gst.h>

#include <chrono>
#include <memory>
#include <string>
#include <vector>

#include "cstereo/error.h"

namespace cstereo {
namespace capture {

struct GstUnref {
  void operator()(GstElement* element) const { gst_object_unref(element); }
  void operator()(GstElementFactory* factory) const { gst_object_unref(factory); }
  void operator()(GstPad* pad) const { gst_object_unref(pad); }
  void operator()(GstBus* bus) const { gst_object_unref(bus); }
  void operator()(GstClock* clock) const { gst_object_unref(clock); }
  void operator()(GstParseContext* context) const { gst_parse_context_free(context); }
  void operator()(GstIterator* iterator) const { gst_iterator_free(iterator); }
  void operator()(GstCaps* caps) const { gst_caps_unref(caps); }
  void operator()(GstBuffer* buffer) const { gst_buffer_unref(buffer); }
  void operator()(GstSample* sample) const { gst_sample_unref(sample); }
  void operator()(GstMessage* message) const { gst_message_unref(message); }
  void operator()(GError* error) const { g_error_free(error); }
  void operator()(gchar* text) const { g_free(text); }
};

template <typename Object>
using Owned = std::unique_ptr<Object, GstUnref>;

/// A device or a server is not there, is busy or has stopped. It may be back later.
class Unavailable : public Error {
 public:
  using Error::Error;
};

/// Null if the element has no such pad.
Owned<GstPad> pad_of(GstElement* element, const char* name);

/// Empties and frees one of a bin's iterators. The bin keeps the elements alive.
std::vector<GstElement*> elements_of(GstIterator* iterator);

/// Such as "image/jpeg". Empty for null or empty caps.
std::string media_type(const GstCaps* caps);

/// Whether a regular expression is found in `text`.
bool matches(const char* pattern, const std::string& text);

/// Throws std::bad_alloc, where GStreamer's own allocator would abort the program.
Owned<GstBuffer> new_buffer(std::size_t size);

bool has_element(const std::string& factory);

/// Where a known element comes from, or nothing.
std::string package_of(const std::string& element);

/// Whether a word that names no existing file is meant as a pipeline.
bool looks_like_pipeline(const std::string& text);

/// The element that a pipeline's text begins with.
std::string first_element(const std::string& text);

/// Makes the pipeline that holds `element` fail, as if the element had. For streaming threads,
/// which must not throw.
void post_error(GstElement* element, const std::string& message);

class MediaPipeline {
 public:
  /// Some elements only warn when they throw data away. With `Warnings::Fail`, that is an error.
  enum class Warnings { Ignore, Fail };

  /// Throws Error, naming any missing plug-in.
  explicit MediaPipeline(const std::string& text, Warnings warnings = Warnings::Ignore);
  ~MediaPipeline();

  GstElement* get() const { return pipeline_.get(); }

  /// An element that the text names. The pipeline keeps it alive.
  GstElement* element(const char* name) const;

  /// Throws Error if an element refuses.
  GstStateChangeReturn set_state(GstState state);

  /// Waits for the end of the stream, and says whether it came. Throws Error if an element fails.
  bool wait_for_end(std::chrono::milliseconds timeout);

 private:
  void check(GstMessage* message);

  Warnings warnings_;
  Owned<GstElement> pipeline_;
  Owned<GstBus> bus_;
  std::string missing_decoder_;
};

}  // namespace capture
}  // namespace cstereo
