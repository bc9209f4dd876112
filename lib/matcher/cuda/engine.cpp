// A frame on the GPU. CudaEngine::match is the whole of it.
#include "lib/matcher/engine.h"

#include "kernels/input/shrink.h"
#include "kernels/input/tone.h"
#include "kernels/post/depth.h"
#include "kernels/post/output.h"
#include "lib/matcher/cuda/level.h"
#include "lib/matcher/depth.h"

namespace cstereo {
namespace cuda {
namespace {

ImageView<const std::uint8_t> view_of(const rules::Grey& grey) {
  return {grey.data, grey.width, grey.height, static_cast<std::size_t>(grey.stride),
          Memory::Device};
}

void copy(const rules::Grey& from, const ImageView<std::uint8_t>& to, cudaStream_t stream) {
  if (to.empty()) return;
  check(cudaMemcpy2DAsync(to.data, to.pitch_bytes, from.data, from.stride, to.width, to.height,
                          cudaMemcpyDefault, stream),
        "post-processing");
}

class CudaEngine : public MatchEngine {
 public:
  /// One that only counts its memory serves for nothing else.
  CudaEngine(const MatchPlan& plan, const EngineSetup& setup, bool only_counts)
      : plan_(plan),
        setup_(setup),
        memory_(only_counts),
        coarse_(plan.coarse, setup, memory_),
        fine_(plan, setup, memory_),
        coarse_map_(memory_.plane<rules::Estimate>(plan.coarse.match_area().width,
                                                   plan.coarse.match_area().height)),
        left_(fine_.cameras[0]),
        right_(fine_.cameras[1]) {
    left_.remap = make_remap(&RectifyMaps::left);
    right_.remap = make_remap(&RectifyMaps::right);
    const rules::ToneStatistics no_samples = {};
    tone_statistics_ = memory_.copy_of(&no_samples, 1);
    tone_curve_ = memory_.array<std::uint16_t>(rules::Tone::kKnots);
    plan_.post.adaptation = fine_.consistency().adaptation;
    plan_.post.left = left_.grey;
    if (plan.options.temporal) {
      plan_.post.history = memory_.plane<rules::History>(plan.search().width, plan.search().height);
    }
  }

  // The memory goes first: drivers then wait for any queued frames, which may still read the
  // levels' textures.
  ~CudaEngine() override { memory_ = Arena(); }

  // The stages that touch only our own buffers are the same in every frame, and make one graph.
  Matched match(const InputImage& left, const InputImage& right, const Outputs& outputs,
                Stream stream) override {
    const Queue frame(setup_, stream);
    const ImageView<Disparity> map =
        outputs.disparity.empty() ? fine_.buffers().map : outputs.disparity;
    if (next_tables_) upload_tables(stream);
    frame.stage("rectify", rectify(left, right, frame));
    graph_.run(frame, [this](const Queue& queue) {
      queue.side_by_side([&] { prepare_coarse(queue); }, [&] { fine_.measure(queue); });
      queue.side_by_side([&] { fine_.search(queue); }, [&] { match_coarse(queue); });
      fine_.filter(coarse_map_, queue);
    });
    frame.stage("post-processing", write_outputs(map, outputs, frame));
    return {map, view_of(left_.grey), view_of(right_.grey),
            colour_source(left_.raw, left_.remap, chroma_of(left, right))};
  }

  void fill_holes(ImageView<Disparity> map, Stream stream) override {
    const Queue queue(setup_, stream);
    queue.stage("fill holes",
                kernels::fill_holes(plan_.search(), left_.margins, plane_of(map), queue));
  }

  void reproject(const rules::Reprojection& rule, Stream stream) override {
    const Queue queue(setup_, stream);
    queue.stage("depth", kernels::reproject(rule, queue));
  }

  void make_colour(const rules::ColourImage& rule, Stream stream) override {
    const Queue queue(setup_, stream);
    queue.stage("colour", kernels::make_colour(rule, queue));
  }

  void replace_maps(const std::shared_ptr<const RemapTables>& tables) override {
    next_tables_ = tables;
    plan_.options.rectification = tables->maps;
  }

  void reset_history() override { plan_.post.forget = true; }
  const MatchPlan& plan() const override { return plan_; }
  std::uint64_t working_bytes() const override { return memory_.bytes(); }

 private:
  rules::Plane<rules::RemapPoint> make_remap(Image<SourcePoint> RectifyMaps::*side) {
    const RectifyMaps* maps = plan_.options.rectification.get();
    if (maps == nullptr) return {};
    const int width = plan_.width, height = plan_.height;
    Image<rules::RemapPoint> table;
    if (!memory_.only_counts()) table = make_remap_table(*maps, side);
    return {memory_.copy_of(table.pixels().data(), width * height), width, height, width};
  }

  // The copies are in this frame's order, so earlier frames have finished with the old tables. A
  // copy from pageable memory has read its source when the call returns.
  void upload_tables(cudaStream_t stream) {
    for (const bool is_left : {true, false}) {
      const Image<rules::RemapPoint>& table = is_left ? next_tables_->left : next_tables_->right;
      rules::Plane<rules::RemapPoint>& remap = is_left ? left_.remap : right_.remap;
      rules::RemapPoint*& room = device_tables_[is_left];
      if (remap.data != nullptr) room = remap.data;
      remap = {};
      if (!next_tables_->maps) continue;
      const std::size_t count = table.pixels().size();
      if (room == nullptr) room = memory_.array<rules::RemapPoint>(count);
      check(cudaMemcpyAsync(room, table.pixels().data(), count * sizeof *room,
                            cudaMemcpyHostToDevice, stream),
            "rectify");
      remap = {room, table.width(), table.height(), table.width()};
    }
    next_tables_ = nullptr;
  }

  cudaError_t rectify(const InputImage& left, const InputImage& right, const Queue& queue) {
    left_.raw = raw_of(left);
    right_.raw = raw_of(right);
    left_.raw.tone = right_.raw.tone = tone_of(left_.raw, plan_.options.input_bits, tone_curve_);
    if (left_.raw.tone.curve != nullptr) {
      check(kernels::make_tone_curve(left_.raw, right_.raw, tone_statistics_, tone_curve_, queue),
            "rectify");
    }
    return kernels::make_grey(left_, right_, queue);
  }

  void prepare_coarse(const Queue& frame) const {
    frame.as_one_stage("coarse pair", [this](const Queue& queue) {
      queue.stage("shrink", kernels::shrink(fine_.cameras, plan_.verification.coarse.shift,
                                            coarse_.cameras, queue));
      coarse_.measure(queue);
    });
  }

  void match_coarse(const Queue& frame) const {
    frame.as_one_stage("coarse level", [this](const Queue& queue) {
      coarse_.search(queue);
      coarse_.filter({}, queue);
      queue.stage("upsample", kernels::upsample(coarse_.upsampling(), coarse_map_, queue));
    });
  }

  cudaError_t write_outputs(const ImageView<Disparity>& map, const Outputs& outputs,
                            const Queue& queue) {
    copy(left_.grey, outputs.left, queue.stream);
    copy(right_.grey, outputs.right, queue.stream);
    const rules::PostProcessing rule = plan_.post;
    plan_.post.forget = false;
    return kernels::write_outputs(fine_.upsampling(), rule, plane_of(map),
                                  plane_of(outputs.confidence), queue);
  }

  MatchPlan plan_;
  EngineSetup setup_;
  Arena memory_;
  Level coarse_, fine_;
  rules::Plane<rules::Estimate> coarse_map_;
  kernels::Camera &left_, &right_;
  rules::ToneStatistics* tone_statistics_ = nullptr;
  std::uint16_t* tone_curve_ = nullptr;
  KernelGraph graph_;
  std::shared_ptr<const RemapTables> next_tables_;
  rules::RemapPoint* device_tables_[2] = {};  // They are kept while there is no rectification.
};

}  // namespace

void reproject(const rules::Reprojection& rule, Stream stream) {
  const void* const views[] = {rule.disparity.data, rule.colours.raw.data, rule.colours.u.data,
                               rule.colours.v.data, rule.depth_m.data,     rule.depth_mm.data,
                               rule.points.data};
  for (const void* data : views) {
    if (data != nullptr) require_device_memory(data, "a view", "depth");
  }
  check(kernels::reproject(rule, stream), "depth");
}

}  // namespace cuda

std::unique_ptr<MatchEngine> make_cuda_engine(const MatchPlan& plan, const EngineSetup& setup,
                                              int device) {
  const cuda::DeviceScope scope(device);
  return std::unique_ptr<MatchEngine>(new cuda::CudaEngine(plan, setup, false));
}

std::uint64_t cuda_engine_bytes(const MatchPlan& plan, const EngineSetup& setup, int device) {
  const cuda::DeviceScope scope(device);
  return cuda::CudaEngine(plan, setup, true).working_bytes();
}

}  // namespace cstereo
