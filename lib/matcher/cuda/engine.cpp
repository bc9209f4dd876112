// A frame on the GPU. CudaEngine::run is the whole of it.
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
#include "lib/matcher/cuda/delivery.h"
#include "lib/matcher/cuda/navigation.h"
#include "lib/matcher/cuda/sgm.h"
#include "lib/matcher/cuda/uploader.h"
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
    outputs.disparity = memory.image<Disparity>(plan.width, plan.height);
    outputs.confidence = memory.image<std::uint8_t>(plan.width, plan.height);
  }

  static std::uint64_t bytes(const MatchPlan& plan) {
    Suballocator counter(nullptr);
    const PostBuffers counted(plan, counter);
    return counter.bytes();
  }

  rules::Plane<rules::Match> matches = {};
  rules::Plane<rules::Estimate> estimates = {};
  kernels::Components components = {};
  DepthOutputs outputs;  ///< For those that the caller wants on the host.
};

class CudaEngine : public MatchEngine {
 public:
  /// One that only counts its memory serves for nothing else.
  CudaEngine(const MatchPlan& plan, int device, GpuChoice choice, bool only_counts)
      : plan_(plan),
        device_(device),
        limits_(choice.limits),
        integrated_(choice.as_integrated || device_attribute(cudaDevAttrIntegrated) != 0),
        memory_(only_counts) {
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

    sgm_.reset(new Sgm(plan_, choice, memory_));
    volume_ = memory_.array<std::uint8_t>(std::max(sgm_->volume_bytes(), PostBuffers::bytes(plan)));
    Suballocator after_aggregation(only_counts ? nullptr : volume_);
    post_ = PostBuffers(plan, after_aggregation);
  }

  void compute(const EngineCall& call) override {
    const DeviceScope scope(device_);
    enqueue(call, stream_.get());
    check(cudaStreamSynchronize(stream_.get()), "matching");
  }

  void enqueue(const EngineCall& call, Stream stream) override {
    const DeviceScope scope(device_);
    const FrameOrder::Scope in_order(order_, stream);
    run(call, Queue({stream, limits_}, call.observer));
  }

  void reset_history() override { plan_.post.forget = true; }
  std::uint64_t working_bytes() const override {
    return memory_.bytes() + uploader_.bytes() + navigation_.bytes();
  }

  void replace_maps(const std::shared_ptr<const RemapTables>& tables) override {
    next_tables_ = tables;
    plan_.options.rectification = tables->maps;
  }

 private:
  // The stages that touch only our own buffers are the same in every frame, and make one graph.
  void run(const EngineCall& call, const Queue& frame) {
    const DepthOutputs wanted = in_place_where_it_pays(call), made = targets_of(wanted);
    navigation_.begin(call.navigation, made, left_.grey);
    if (next_tables_) upload_tables(frame.stream);
    upload(call, frame);
    frame.stage("rectify", rectify(frame));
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
    frame.stage("post-processing", write_outputs(made, frame));
    if (call.navigation.finds_ground()) frame.stage("ground", navigation_.find_ground(frame));
    if (!call.navigation.result.empty()) frame.stage("scan", navigation_.scan(frame));
    if (plan_.options.fill_holes) frame.stage("fill holes", fill_holes(made, frame));
    if (call.navigation.has_limits()) frame.stage("limits", navigation_.apply_limits(frame));
    if (call.geometry != nullptr) frame.stage("depth", reproject(call, made, frame));
    download(made, wanted, frame.stream);
  }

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

  // Mapped memory is uncached up to the TX2, so it beats a copy only if it is touched once.
  DepthOutputs in_place_where_it_pays(const EngineCall& call) const {
    DepthOutputs outputs = call.outputs;
    if (!integrated_) return outputs;
    use_in_place(outputs.confidence);
    if (!plan_.options.fill_holes && call.geometry == nullptr) use_in_place(outputs.disparity);
    return outputs;
  }

  DepthOutputs targets_of(const DepthOutputs& wanted) {
    DepthOutputs& own = post_.outputs;
    DepthOutputs made;
    made.disparity = target_of(wanted.disparity, own.disparity, memory_);
    if (made.disparity.empty()) made.disparity = own.disparity;
    made.confidence = target_of(wanted.confidence, own.confidence, memory_);
    made.depth_m = target_of(wanted.depth_m, own.depth_m, memory_);
    made.depth_mm = target_of(wanted.depth_mm, own.depth_mm, memory_);
    made.points = target_of(wanted.points, own.points, memory_);
    return made;
  }

  void upload(const EngineCall& call, const Queue& queue) {
    InputImage left = call.left, right = call.right;
    const bool read_once = !plan_.options.rectification && call.outputs.points.empty();
    for (InputImage* image : {&left, &right}) {
      const bool aligned =
          (reinterpret_cast<std::uintptr_t>(image->data) | image->pitch_bytes) % 4 == 0;
      if (integrated_ && read_once && aligned && image->format == PixelFormat::Grey8) {
        use_in_place(*image);
      }
    }
    uploader_.bring(left, right, queue.stream);
    left_.raw = raw_of(left);
    right_.raw = raw_of(right);
    left_.raw.tone = right_.raw.tone = tone_of(left_.raw, plan_.options, tone_curve_);
  }

  cudaError_t rectify(const Queue& queue) const {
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

  cudaError_t write_outputs(const Outputs& made, const Queue& queue) {
    const rules::PostProcessing rule = plan_.post;
    plan_.post.forget = false;
    return kernels::write_outputs(rule, post_.estimates, plane_of(made.disparity),
                                  plane_of(made.confidence), queue);
  }

  cudaError_t fill_holes(const Outputs& made, const Queue& queue) const {
    return kernels::fill_holes(plan_.search(), left_.margins, plane_of(made.disparity), queue);
  }

  cudaError_t reproject(const EngineCall& call, const DepthOutputs& made,
                        const Queue& queue) const {
    rules::Reprojection rule =
        make_reprojection(*call.geometry, made.disparity, made, call.navigation.decimation());
    rule.colours = {left_.raw, left_.remap};
    return kernels::reproject(rule, queue);
  }

  void download(const DepthOutputs& made, const DepthOutputs& wanted, cudaStream_t stream) const {
    deliver(plane_of(made.disparity), wanted.disparity, stream);
    deliver(plane_of(made.confidence), wanted.confidence, stream);
    deliver(left_.grey, wanted.left, stream);
    deliver(right_.grey, wanted.right, stream);
    deliver(plane_of(made.depth_m), wanted.depth_m, stream);
    deliver(plane_of(made.depth_mm), wanted.depth_mm, stream);
    deliver(plane_of(made.points), wanted.points, stream);
  }

  // The memory is the last member, so it goes first: drivers then wait for any queued frames, which
  // may still read the textures.
  MatchPlan plan_;
  int device_;
  const kernels::BlockLimits* limits_;
  bool integrated_;
  OwnedStream stream_ = make_stream();
  FrameOrder order_;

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
  Uploader uploader_;
  std::shared_ptr<const RemapTables> next_tables_;
  rules::RemapPoint* device_tables_[2] = {};  // They are kept while there is no rectification.
  DeviceNavigation navigation_;
  Arena memory_;
};

}  // namespace

void reproject(const rules::Reprojection& rule, Stream stream) {
  const void* const views[] = {rule.disparity.data, rule.colours.raw.data, rule.depth_m.data,
                               rule.depth_mm.data, rule.points.data};
  for (const void* data : views) {
    if (data != nullptr) require_device_memory(data, "a view", "depth");
  }
  check(kernels::reproject(rule, stream), "depth");
}

}  // namespace cuda

std::unique_ptr<MatchEngine> make_cuda_engine(const MatchPlan& plan, int device, GpuChoice choice) {
  const cuda::DeviceScope scope(device);
  return std::unique_ptr<MatchEngine>(new cuda::CudaEngine(plan, device, choice, false));
}

std::uint64_t cuda_engine_bytes(const MatchPlan& plan, int device, GpuChoice choice) {
  const cuda::DeviceScope scope(device);
  return cuda::CudaEngine(plan, device, choice, true).working_bytes();
}

}  // namespace cstereo
