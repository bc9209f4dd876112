#include "lib/core/src/cuda/search.h"

#include "kernels/aggregate.h"
#include "kernels/check.h"
#include "kernels/lines.h"
#include "kernels/sweep.h"
#include "kernels/transpose.h"
#include "lib/core/src/cuda/partition.h"

namespace cstereo {
namespace cuda {
namespace {

using Launches = Routine::Launches;

// A sweep's strips form a chain, which keeps only a few multiprocessors busy.
constexpr int kMostSweepMultiprocessors = 8;

kernels::Arithmetic choose_arithmetic(GpuArithmetic wanted) {
  if (wanted == GpuArithmetic::Auto) {
    const int arch = architecture();
    const bool half_is_quick = arch >= 53 && arch != 61, packed_is_quick = arch >= 90;
    wanted = half_is_quick && !packed_is_quick ? GpuArithmetic::Half : GpuArithmetic::Packed;
  }
  return wanted == GpuArithmetic::Half ? kernels::Arithmetic::Half : kernels::Arithmetic::Packed;
}

GpuEngine choose_engine(const Level& level, GpuEngine wanted) {
  // Penalties are largest where the grey step is 0.
  const int p2 = rules::greater(level.penalties.horizontal[0], level.penalties.vertical[0]) >> 8;
  const bool can_fuse = !level.rich_census && level.paths == 4;
  const bool can_sweep = can_fuse && p2 <= kernels::kSweepMaxP2;
  const bool can_line = can_fuse && p2 <= kernels::kLinesMaxP2 &&
                        level.search().disparities <= kernels::kLinesMaxDisparities;
  if ((wanted == GpuEngine::Sweep && !can_sweep) || (wanted == GpuEngine::Lines && !can_line)) {
    throw OptionError(
        "the fused engines need 4 paths and the fast or balanced preset; sweep needs p2 of at most "
        "127, and lines p2 of at most 85 and at most 256 disparities");
  }
  if (wanted != GpuEngine::Auto) return wanted;
  if (can_line && usable_multiprocessors() > kMostSweepMultiprocessors) return GpuEngine::Lines;
  return can_sweep ? GpuEngine::Sweep : GpuEngine::Staged;
}

// What all the searches share.
struct Task {
  kernels::Scan scan;
  rules::Check check;
  kernels::TexturePair textures;
  rules::Plane<rules::Match> matches;

  template <typename Words>
  void check_winners(const Words& words, const Queue& queue) const {
    queue.stage("check", kernels::check_winners(check, words, scan.winners, matches, queue.stream));
  }
};

template <typename Pattern>
Launches plan_staged(const Task& task, Arena& memory) {
  using Word = typename Pattern::Word;
  const rules::Search search = task.scan.search;
  rules::Search padded = search;
  padded.disparities = rules::round_up(search.disparities, kernels::kStoredSlice);
  const std::uint64_t cells =
      static_cast<std::uint64_t>(search.width * search.height) * padded.disparities;
  std::uint8_t* const costs = memory.array<std::uint8_t>(cells);
  std::uint8_t* const turned = memory.array<std::uint8_t>(cells);
  const kernels::StoredVolumes volumes = {padded.disparities, costs, turned,
                                          memory.array<std::uint8_t>(cells * task.scan.paths)};
  // The check needs costs just outside the range too, which it works out from these.
  const int rows = rules::round_up(search.height, 4);
  const rules::PlainWords<Word> words = {
      memory.plane<Word>(search.width, rows),
      memory.plane<Word>(search.width + search.disparities + 1, rows)};

  return [=](const Queue& queue) {
    const cudaStream_t stream = queue.stream;
    queue.stage("census + DSI", kernels::census_dsi<Pattern>(task.textures, padded, costs, stream));
    queue.stage("transpose", kernels::transpose(costs, turned, search.width, search.height,
                                                padded.disparities, stream));
    queue.stage("aggregate", kernels::aggregate(task.scan, volumes, stream));
    queue.stage("select", kernels::select_winners(task.scan, volumes, stream));
    check(kernels::census_plane<Pattern>(task.textures.left, search.left, search.top, words.left,
                                         stream),
          "words");
    queue.stage("words", kernels::census_plane<Pattern>(task.textures.right,
                                                        search.right_x(0, search.disparities),
                                                        search.top, words.right, stream));
    task.check_winners(words, queue);
  };
}

template <int kRows>
kernels::Words<kRows> allocate_words(const kernels::WordLayout& layout, Arena& memory) {
  const int rows = layout.height / kRows;
  return {layout, memory.plane<kernels::Site>(layout.width * kRows, rows),
          memory.plane<kernels::Site>(layout.width * kRows, rows),
          memory.plane<std::uint32_t>(layout.row_words() * kRows, rows)};
}

Launches plan_sweep(const Task& task, Arena& memory) {
  const kernels::Scan scan = task.scan;
  const kernels::SweepWords words = allocate_words<1>(kernels::sweep_layout(scan.search), memory);
  const std::vector<std::uint8_t> zeros(kernels::sweep_relay_bytes(scan.search));
  const kernels::SweepMemory held = {
      memory.array<std::uint8_t>(kernels::sweep_volume_bytes(scan.search)),
      memory.copy_of(zeros.data(), zeros.size())};
  return [=](const Queue& queue) {
    queue.stage("words", kernels::make_words(task.textures, scan, words, queue.stream));
    queue.stage("sweep forward", kernels::sweep_forward(scan, words, held, queue.stream));
    queue.stage("sweep backward", kernels::sweep_backward(scan, words, held, queue.stream));
    task.check_winners(words, queue);
  };
}

Launches plan_lines(const Task& task, Arena& memory) {
  const kernels::Scan scan = task.scan;
  const kernels::LineWords words = allocate_words<4>(kernels::lines_layout(scan.search), memory);
  std::uint8_t* const volume = memory.array<std::uint8_t>(kernels::lines_volume_bytes(scan.search));
  return [=](const Queue& queue) {
    queue.stage("words", kernels::make_words(task.textures, scan, words, queue.stream));
    queue.stage("rows", kernels::scan_rows(scan, words, volume, queue.stream));
    queue.stage("columns", kernels::scan_columns(scan, words, volume, queue.stream));
    task.check_winners(words, queue);
  };
}

}  // namespace

Launches plan_search(const Level& level, const Pictures& pictures, GpuChoice choice,
                     rules::Plane<rules::Match> matches, Arena& memory) {
  const rules::Search& search = level.search();
  const GpuEngine engine = choose_engine(level, choice.engine);
  Task task = {{search, pictures.left.crop(search.left, search.top, search.width, search.height),
                memory.copy_of(&level.penalties, 1), level.paths, level.uniqueness_percent,
                choose_arithmetic(choice.arithmetic),
                memory.plane<rules::Winner>(search.width, search.height)},
               level.check,
               pictures.textures,
               matches};
  task.check.left_margins = pictures.left_margins;
  task.check.right_margins = pictures.right_margins;
  if (engine == GpuEngine::Sweep) return plan_sweep(task, memory);
  if (engine == GpuEngine::Lines) return plan_lines(task, memory);
  return level.rich_census ? plan_staged<rules::RichCensus>(task, memory)
                           : plan_staged<rules::CompactCensus>(task, memory);
}

}  // namespace cuda
}  // namespace cstereo
