// An engine turns checked pairs of one size into outputs. All engines give the same bytes.
#pragma once

#include <memory>

#include "cstereo/matcher.h"
#include "kernels/rules/depth.h"
#include "lib/matcher/engine_setup.h"
#include "lib/matcher/plan.h"
#include "lib/rig/colour.h"
#include "lib/rig/rectify_pair.h"

namespace cstereo {
namespace cpu {
class Pool;
}

/// A pair's images within an engine. They last until its next pair.
struct Matched {
  ImageView<Disparity> map;  ///< The caller's, if one was given.
  ImageView<const std::uint8_t> left, right;
  rules::ColourSource colours;  ///< It reads the raw left image, which must last too.
};

/// Every view has been checked, and is in the engine's own kind of memory. An engine on the GPU
/// queues its work on `stream`, with its device current; the others ignore that.
class MatchEngine {
 public:
  virtual ~MatchEngine() = default;

  /// It leaves the map's holes open, so that a caller can first read what was measured.
  virtual Matched match(const InputImage& left, const InputImage& right, const Outputs& outputs,
                        Stream stream) = 0;

  /// These three are for the last pair.
  virtual void fill_holes(ImageView<Disparity> map, Stream stream) = 0;
  virtual void reproject(const rules::Reprojection& rule, Stream stream) = 0;
  virtual void make_colour(const rules::ColourImage& rule, Stream stream) = 0;

  /// Later pairs are rectified with these, and those that are queued are not. The raw and the
  /// rectified size must stay as they are. The engine's memory and its history are kept.
  virtual void replace_maps(const std::shared_ptr<const RemapTables>& tables) = 0;
  virtual void reset_history() = 0;

  virtual const MatchPlan& plan() const = 0;
  virtual std::uint64_t working_bytes() const = 0;

  /// Its threads, for more work on a pair. Null if it has none.
  virtual cpu::Pool* pool() { return nullptr; }
};

/// The processor that a set of options comes to.
struct Processor {
  /// Checks the options too, and allocates nothing. Throws CudaError if they insist on a GPU that
  /// cannot be used.
  explicit Processor(const Options& options);

  Backend backend = Backend::Cpu;  ///< Never Auto.
  int device = 0;                  ///< CUDA's current one.
  std::string fallback_reason;     ///< As Matcher's.

  /// If memory is short, the error names the need, and what would fit.
  std::unique_ptr<MatchEngine> make_engine(const MatchPlan& plan, const EngineSetup& setup) const;

  /// What that engine's working_bytes() would be.
  std::uint64_t engine_bytes(const MatchPlan& plan, const EngineSetup& setup) const;

  /// Throws Error, naming `what`, if this processor cannot reach such memory.
  void check_memory(const char* what, Memory memory) const;

  /// All that an engine needs checked of a pair, but for its size.
  void check_pair(const InputImage& left, const InputImage& right) const;
};

std::unique_ptr<MatchEngine> make_reference_engine(const MatchPlan& plan, const EngineSetup& setup);
std::unique_ptr<MatchEngine> make_cpu_engine(const MatchPlan& plan, const EngineSetup& setup);
std::unique_ptr<MatchEngine> make_cuda_engine(const MatchPlan& plan, const EngineSetup& setup,
                                              int device);

std::uint64_t reference_engine_bytes(const MatchPlan& plan);
std::uint64_t cpu_engine_bytes(const MatchPlan& plan, const EngineSetup& setup);
std::uint64_t cuda_engine_bytes(const MatchPlan& plan, const EngineSetup& setup, int device);

}  // namespace cstereo
