// A frame on the GPU. CudaEngine::match is the whole of it.
#include "lib/matcher/engine.h"

#include <algorithm>

#include "kernels/census/descriptors.h"
#include "kernels/input/adapt.h"
#include "kernels/input/rectify.h"
#include "kernels/input/tone.h"
#include "kernels/post/consistency.h"
#include "kernels/post/depth.h"
#include "kernels/post/output.h"
#include "kernels/post/smooth.h"
#include "kernels/post/speckle.h"
#include "lib/matcher/cuda/sgm.h"
#include "lib/matcher/depth.h"

namespace cstereo {
namespace cuda {
namespace {

/// What a frame needs only after aggregation, and so can lie where the cost volume was.
struct PostBuffers {
  PostBuffers() = default;
  PostBuffers(const MatchPlan& plan, Allocator& memory) {
    const int width = plan.match_area().width, height = plan.match_area().height;
    matches = memory.plane<rules::Match>(width, height);
    estimates = memory.plane<rules::Estimate>(width, height);
    components = {plan.speckles, memory.plane<int>(width, height),
                  memory.plane<kernels::ComponentWeight>(width, height),
                  memory.plane<std::uint32_t>(rules::divide_up(width, 32), height)};
    map = memory.image<Disparity>(plan.width, plan.height);
  }

  static std::uint64_t bytes(const MatchPlan& plan) {
    Suballocator counter(nullptr);
    const PostBuffers counted(plan, counter);
    return counter.bytes();
  }

  rules::Plane<rules::Match> matches = {};
  rules::Plane<rules::Estimate> estimates = {};
  kernels::Components components = {};
  ImageView<Disparity> map;  ///< For a caller who gives none.
};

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
      : plan_(plan), setup_(setup), memory_(only_counts) {
    left_ = make_camera(&RectifyMaps::left, left_texture_);
    right_ = make_camera(&RectifyMaps::right, right_texture_);
    const rules::ToneStatistics no_samples = {};
    tone_statistics_ = memory_.copy_of(&no_samples, 1);
    tone_curve_ = memory_.array<std::uint16_t>(rules::Tone::kKnots);
    const rules::PairStatistics none = {};
    statistics_ = memory_.copy_of(&none, 1);
    adaptation_ = memory_.array<rules::Adaptation>(1);
    plan_.consistency.descriptors = make_descriptor_planes();
    plan_.consistency.left_margins = left_.margins;
    plan_.consistency.right_margins = right_.margins;
    plan_.post.adaptation = plan_.consistency.adaptation = adaptation_;
    plan_.post.left = left_.grey;
    plan_.post.levels = plan_.consistency.descriptors.left.level;
    if (plan.options.temporal) {
      plan_.post.history = memory_.plane<rules::History>(plan.search().width, plan.search().height);
    }

    sgm_.reset(new Sgm(plan_, setup, memory_));
    volume_ = memory_.array<std::uint8_t>(std::max(sgm_->volume_bytes(), PostBuffers::bytes(plan)));
    Suballocator after_aggregation(only_counts ? nullptr : volume_);
    post_ = PostBuffers(plan, after_aggregation);
  }

  // The stages that touch only our own buffers are the same in every frame, and make one graph.
  Matched match(const InputImage& left, const InputImage& right, const Outputs& outputs,
                Stream stream) override {
    const Queue frame(setup_, stream);
    const ImageView<Disparity> map = outputs.disparity.empty() ? post_.map : outputs.disparity;
    if (next_tables_) upload_tables(stream);
    frame.stage("rectify", rectify(left, right, frame));
    graph_.run(frame, [this](const Queue& queue) {
      queue.stage("margins", kernels::measure_margins(left_, right_, queue));
      queue.stage("noise", adapt(queue));
      queue.stage("census", describe(queue));
      queue.stage("blocks", sgm_->merge_blocks(queue));
      sgm_->aggregate(volume_, queue);
      queue.stage("left-right check", check_consistency(queue));
      queue.stage("smooth", smooth(queue));
      if (plan_.speckles.least_size > 0) queue.stage("speckles", remove_speckles(queue));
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
  kernels::Camera make_camera(Image<SourcePoint> RectifyMaps::*side, Texture& texture) {
    const int width = plan_.width, height = plan_.height;
    kernels::Camera camera = {};
    camera.grey = memory_.plane<std::uint8_t>(width, height);
    camera.margins = {memory_.array<rules::Span>(width + height), height};
    if (!memory_.only_counts()) texture = Texture(camera.grey);
    if (const RectifyMaps* maps = plan_.options.rectification.get()) {
      Image<rules::RemapPoint> table;
      if (!memory_.only_counts()) table = make_remap_table(*maps, side);
      camera.remap = {memory_.copy_of(table.pixels().data(), width * height), width, height, width};
    }
    return camera;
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

  rules::Descriptors make_descriptor_planes() {
    const rules::SearchSpace& area = plan_.match_area();
    const int height = rules::round_up(area.height, kernels::kDescriptorRowMultiple);
    const auto image = [&](int width, bool has_mask) -> rules::DescriptorImage {
      const auto words = [&](bool wanted) {
        return wanted ? memory_.plane<std::uint32_t>(width, height) : rules::Plane<std::uint32_t>();
      };
      return {words(true), words(plan_.two_words), words(plan_.two_words && has_mask),
              memory_.plane<std::uint8_t>(width, height)};
    };
    return {image(area.width, true), image(rules::Descriptors::right_width(area), false),
            area.disparities};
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

  cudaError_t adapt(const Queue& queue) const {
    return kernels::adapt(plan_.adaptation, left_.grey, right_.grey, statistics_, adaptation_,
                          queue);
  }

  cudaError_t describe(const Queue& queue) const {
    return kernels::make_descriptors({left_texture_.get(), right_texture_.get()},
                                     plan_.match_area(), plan_.consistency.pixels.shift != 0,
                                     adaptation_, plan_.consistency.descriptors, queue);
  }

  cudaError_t check_consistency(const Queue& queue) const {
    return kernels::check_consistency(plan_.consistency, sgm_->winners(), post_.matches, queue);
  }

  cudaError_t smooth(const Queue& queue) const {
    return kernels::smooth(plan_.smoothing, adaptation_, post_.matches, post_.estimates, queue);
  }

  cudaError_t remove_speckles(const Queue& queue) const {
    return kernels::remove_speckles(post_.estimates, post_.components, queue);
  }

  cudaError_t write_outputs(const ImageView<Disparity>& map, const Outputs& outputs,
                            const Queue& queue) {
    copy(left_.grey, outputs.left, queue.stream);
    copy(right_.grey, outputs.right, queue.stream);
    const rules::PostProcessing rule = plan_.post;
    plan_.post.forget = false;
    return kernels::write_outputs(rule, post_.estimates, plane_of(map),
                                  plane_of(outputs.confidence), queue);
  }

  // The memory is the last member, so it goes first: drivers then wait for any queued frames, which
  // may still read the textures.
  MatchPlan plan_;
  EngineSetup setup_;

  kernels::Camera left_ = {}, right_ = {};
  Texture left_texture_, right_texture_;
  rules::ToneStatistics* tone_statistics_ = nullptr;
  std::uint16_t* tone_curve_ = nullptr;
  rules::PairStatistics* statistics_ = nullptr;
  rules::Adaptation* adaptation_ = nullptr;
  std::unique_ptr<Sgm> sgm_;
  std::uint8_t* volume_ = nullptr;
  PostBuffers post_;
  KernelGraph graph_;
  std::shared_ptr<const RemapTables> next_tables_;
  rules::RemapPoint* device_tables_[2] = {};  // They are kept while there is no rectification.
  Arena memory_;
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
