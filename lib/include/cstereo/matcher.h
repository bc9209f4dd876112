// Stereo pairs in, disparity maps out.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>

#include "cstereo/api.h"
#include "cstereo/disparity.h"
#include "cstereo/error.h"
#include "cstereo/image.h"
#include "cstereo/options.h"
#include "cstereo/stream.h"

namespace cstereo {

/// Where a frame's results go. Empty views are skipped. The others have the size of the inputs, or
/// of the rectification maps, and every one of their pixels is written.
struct Outputs {
  Outputs() = default;
  Outputs(ImageView<Disparity> map) : disparity(map) {}
  Outputs(Image<Disparity>& map) : disparity(map.view()) {}

  ImageView<Disparity> disparity;       ///< Of the left image.
  ImageView<std::uint8_t> confidence;   ///< 0 (invalid, or a guess) to 255.
  ImageView<std::uint8_t> left, right;  ///< The grey, rectified pair that was matched.
};

/// Matches pairs with one set of Options.
///
///     cstereo::Matcher matcher(options);
///     cstereo::Image<cstereo::Disparity> map = matcher.compute(left, right);
///
/// Working memory is allocated for the first frame, and again only when the frames' size changes
/// or host frames need more room to be uploaded to.
/// One thread may use a matcher at a time. Two matchers share nothing and run side by side.
///
/// Errors: OptionError for an impossible setting, CudaError for the GPU, and Error for images that
/// are empty, too large or of unequal size or format. Running out of memory names the need, and
/// what would fit; the matcher stays usable.
class CSTEREO_API Matcher {
 public:
  explicit Matcher(const Options& options = Options());
  ~Matcher();
  Matcher(Matcher&&) noexcept;
  Matcher& operator=(Matcher&&) noexcept;

  /// Matches a pair and waits for the result. Each view may be on the host or, with the CUDA
  /// backend, on the device; device inputs must be ready when this is called.
  void compute(const InputImage& left, const InputImage& right, const Outputs& outputs);

  /// The same, into a new host image.
  Image<Disparity> compute(const InputImage& left, const InputImage& right);

  /// Queues a pair on `stream` and returns at once. Needs the CUDA backend. The views and the
  /// matcher must live until the stream has run, and the frames' size must not change before then.
  /// Host views should be page-locked (cudaHostAlloc), or their copies make the call wait. Frames
  /// of one matcher share working memory, so each waits for the one before it, on any stream. Two
  /// matchers on two streams overlap one frame's copies with the other's kernels.
  void enqueue(const InputImage& left, const InputImage& right, const Outputs& outputs,
               Stream stream);

  /// Allocates now for inputs of this size, so that the first frame need not.
  void reserve(int width, int height);

  /// What working_bytes() will be after reserve(), without allocating it. With the CUDA backend,
  /// host frames and outputs add their own size when they first come.
  std::uint64_t required_bytes(int width, int height) const;

  /// Makes the temporal filter forget earlier frames, as after a cut in the video.
  void reset_history();

  /// Bytes of working memory held, on the GPU with the CUDA backend.
  std::size_t working_bytes() const;

  /// The options in force: `backend` is never Auto, and no field is kFromPreset.
  const Options& options() const;

  /// Why Backend::Auto chose the CPU; empty if it did not.
  const std::string& fallback_reason() const;

 private:
  struct State;
  friend class DepthMatcher;
  friend struct MatcherAccess;
  std::unique_ptr<State> state_;
};

}  // namespace cstereo
