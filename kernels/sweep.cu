// Each cost is computed once a sweep, in registers, and feeds a vertical and a horizontal path. The
// only volume is a byte a cell, written by the first sweep and read by the second.
//
// A group of lanes owns 4 adjacent columns and walks down them; a lane has 16 disparities of each.
// The four vertical paths stay in its registers, and the columns share one window of right words.
// The horizontal path crosses the 4 columns and passes to the next group, which is one row behind.
// A block is one warp, whose groups make a strip. From strip to strip the path goes through a relay
// in device memory: one slot for each row and lane, stamped with the strip that last wrote it.
//
// A strip waits only for the one before it. Strips are handed out in order as blocks start, so that
// one is always running or finished. The second sweep is the first turned by 180 degrees.
#include "kernels/sweep.h"

#include "kernels/dispatch.cuh"
#include "kernels/fused.cuh"
#include "kernels/launch.cuh"

namespace cstereo {
namespace kernels {
namespace {

constexpr int kPairs = 8, kCells = 2 * kPairs;
constexpr int kColumns = 4;
constexpr int kLeastLanes = 2;
constexpr int kWindowUnits = 5;  // Of 4 words: 16 disparities of 4 columns meet 19 right words.
constexpr int kTicketParts = 8;  // The relay starts with a line for the counter that deals strips.
// On each multiprocessor. More would hide little that four columns do not, and lengthen the chain.
constexpr int kResidentStrips = 8;
using Bytes = ByteSlice<kPairs>;

int lanes_for(const rules::Search& search) {
  int lanes = kLeastLanes;
  while (lanes * kCells < search.disparities) lanes *= 2;
  return lanes;
}

// Passes the horizontal path on: from group to group through shared memory, and from strip to strip
// through the relay's slots. A slot travels in 16-byte parts. Each is one transaction, with the
// stamp in the bits that a path never uses, so it needs no fence.
template <int kLanes>
class Handover {
 public:
  __device__ __forceinline__ Handover(uint4* mail, uint4* slots, bool first_strip, unsigned stamp)
      : mail_(mail), slots_(slots), first_strip_(first_strip), stamp_(stamp) {
    mail_[threadIdx.x] = mail_[kMailRow + threadIdx.x] = make_uint4(0, 0, 0, 0);
    sync_warp();
  }

  __device__ __forceinline__ void fetch(int row) {
#pragma unroll
    for (int i = 0; i < kFetches; ++i) {
      parts_[i] = load_volatile(slots_ + (2 * row * kLanes + part_of(i)));
    }
  }

  // The path that enters this group's columns. The first group is at `row` of `rows`, which has
  // been fetched, though perhaps too early.
  __device__ __forceinline__ Slice<kPairs> receive(int row, int rows) {
    if (!first_strip_ && row < rows) {
      while (ballot(!unstamp()) != 0) fetch(row);
#pragma unroll
      for (int i = 0; i < kFetches; ++i) {
        const int part = part_of(i);
        if (threadIdx.x < 2 * kLanes) mail_[part / kLanes * kMailRow + part % kLanes] = parts_[i];
      }
    }
    sync_warp();
    const uint4 a = mail_[threadIdx.x], b = mail_[kMailRow + threadIdx.x];
    sync_warp();
    return {{a.x, a.y, a.z, a.w, b.x, b.y, b.z, b.w}};
  }

  // The path that leaves this group's columns in `row`, if that is a `live` one.
  __device__ __forceinline__ void send(const Slice<kPairs>& path, int row, bool live) {
#pragma unroll
    for (int half = 0; half < 2; ++half) {
      const uint4 part =
          make_uint4(path[4 * half], path[4 * half + 1], path[4 * half + 2], path[4 * half + 3]);
      mail_[half * kMailRow + kLanes + threadIdx.x] = part;
      if (live && threadIdx.x + kLanes >= kWarp) {
        store_volatile(slots_ + ((2 * row + half) * kLanes + threadIdx.x % kLanes),
                       toggle_stamp(part, stamp_ + 1));
      }
    }
  }

  static constexpr int kMailRow = kWarp + kLanes;

 private:
  static constexpr int kFetches = kLanes == kWarp ? 2 : 1;
  static constexpr unsigned kSpareBits = 0xf800f800U;

  static __device__ __forceinline__ uint4 toggle_stamp(uint4 part, unsigned stamp) {
    part.x ^= ((stamp << 11 & 0xffff) | stamp >> 5 << 27) & kSpareBits;
    part.y ^= stamp >> 10 << 11;
    return part;
  }
  static __device__ __forceinline__ int part_of(int fetch) {
    return (fetch * kWarp + threadIdx.x) % (2 * kLanes);
  }
  // Takes the stamp off the fetched parts. False if it was not that of the strip before.
  __device__ __forceinline__ bool unstamp() {
    unsigned rest = 0;
#pragma unroll
    for (int i = 0; i < kFetches; ++i) {
      parts_[i] = toggle_stamp(parts_[i], stamp_);
      rest |= parts_[i].x | parts_[i].y;
    }
    return (rest & kSpareBits) == 0;
  }

  uint4 *mail_, *slots_;
  bool first_strip_;
  unsigned stamp_;
  uint4 parts_[kFetches];
};

// What a lane reads for one row of its columns.
struct Row {
  Site sites[kColumns];
  std::uint32_t window[4 * kWindowUnits];

  __device__ __forceinline__ void load(const Site* first_site,
                                       const rules::Plane<std::uint32_t>& right, int y,
                                       const int (&places)[kWindowUnits]) {
#pragma unroll
    for (int i = 0; i < kColumns; i += 2) load_sites(first_site + i, sites + i);
#pragma unroll
    for (int i = 0; i < kWindowUnits; ++i) load_words<1>(&right(places[i], y), window + 4 * i);
  }
};

// A plain strip has no cell outside the right image or the range, and no uniqueness test.
template <typename Math, int kLanes, bool kForward, bool kPlain>
__device__ __forceinline__ void sweep_strip(const Scan& scan, const SweepWords& words,
                                            Bytes* volume, Handover<kLanes>& handover,
                                            int strip_x) {
  constexpr int kGroups = kWarp / kLanes;
  const rules::Search& search = scan.search;
  const int group = threadIdx.x / kLanes, lane = threadIdx.x % kLanes, d0 = lane * kCells;
  const int x0 = strip_x + kColumns * (kForward ? group : kGroups - 1 - group);
  const bool searched = d0 < search.disparities;
  const Berth berth(lane > 0, lane < kLanes - 1, searched);
  const rules::Plane<Site>& sites = kForward ? words.forward : words.backward;
  int places[kWindowUnits];
#pragma unroll
  for (int i = 0; i < kWindowUnits; ++i) {
    places[i] = words.place(x0 - d0 - kCells + words.layout.span + 4 * i);
  }
  const auto row_at = [&](int turn) {
    const int inside = rules::clamped(turn, 0, search.height - 1);
    return kForward ? inside : search.height - 1 - inside;
  };

  // Idle lanes read the first lane's cells, which costs no traffic.
  const auto cells_at = [&](int y) {
    const unsigned pixel = y * words.layout.width + x0;
    return volume + pixel * std::size_t{kLanes} + (searched ? lane : 0);
  };

  // A step's loads are all issued together, late in the step before: a warp that waits for one load
  // waits for every other that it has in flight.
  Row row;
  Bytes earlier[kColumns];
  const auto look_ahead = [&](int step) {
    const int y = row_at(step - group);
    row.load(&sites(x0, y), words.right, y, places);
#pragma unroll
    for (int c = 0; c < kColumns; ++c) earlier[c] = kForward ? Bytes() : cells_at(y)[c * kLanes];
    handover.fetch(rules::lesser(step, search.height - 1));
  };

  Slice<kPairs> down[kColumns] = {};
  look_ahead(0);
#pragma unroll 1
  for (int step = 0; step < search.height + kGroups - 1; ++step) {
    Slice<kPairs> across = handover.receive(step, search.height);
    Bytes stored[kColumns];
    Slice<kPairs> sums[kColumns];
    int offsets[kColumns];
    rules::Winner winners[kColumns];
#pragma unroll
    for (int i = 0; i < kColumns; ++i) {
      const int c = kForward ? i : kColumns - 1 - i;
      const std::uint32_t penalties = row.sites[c].penalties;
      Slice<kPairs> costs = hamming_slice<kPairs>(row.sites[c].word, row.window + kCells + c);
      stored[c] = earlier[c];
      if (i == kColumns - 1) look_ahead(step + 1);
      if (!kPlain) correct_edges<true>(costs, search, x0 + c, d0);
      const Added<Math, kPairs> by_down =
          advance<Math, kLanes>(down[c], costs, spread<2>(penalties), spread<3>(penalties), berth);
      const Added<Math, kPairs> by_across =
          advance<Math, kLanes>(across, costs, spread<0>(penalties), spread<1>(penalties), berth);
      if (kForward) {
        stored[c].add(by_across, by_down);
      } else {
        // 256 comes free with the unpacking, and stands in for the base, which would cost an add.
#pragma unroll
        for (int k = 0; k < kPairs; ++k) {
          sums[c][k] = settled(stored[c].pair(k, 1) + across[k] + by_down.above_base(k));
        }
        offsets[c] = 256 - (by_down.base >> 16);
        winners[c] = pick_winner<Math, kLanes>(sums[c], offsets[c], d0);
      }
    }
    if (!kForward && !kPlain && scan.uniqueness_percent != 0) {
#pragma unroll
      for (int c = 0; c < kColumns; ++c) {
        winners[c] = test_uniqueness<Math, kLanes>(winners[c], sums[c], offsets[c], d0, scan);
      }
    }

    const int turn = step - group, y = row_at(turn);
    const bool live = static_cast<unsigned>(turn) < static_cast<unsigned>(search.height);
    handover.send(across, turn, live);
    if (kForward && live && searched) {
#pragma unroll
      for (int c = 0; c < kColumns; ++c) cells_at(y)[c * kLanes] = stored[c];
    }
    if (!kForward && live && lane == 0 && x0 < search.width) {
      *reinterpret_cast<uint4*>(&scan.winners(x0, y)) =
          make_uint4(winners[0].bits, winners[1].bits, winners[2].bits, winners[3].bits);
    }
  }
}

template <typename Math, int kLanes, bool kForward>
__global__ void __launch_bounds__(kWarp, kResidentStrips)
    sweep_kernel(Scan scan, SweepWords words, Bytes* volume, uint4* relay) {
  constexpr int kStripColumns = kWarp / kLanes * kColumns;
  __shared__ uint4 mail[2 * Handover<kLanes>::kMailRow];
  const int strip = shuffle(threadIdx.x == 0 ? atomicInc(&relay->x, gridDim.x - 1) : 0, 0);
  const int x = kStripColumns * (kForward ? strip : gridDim.x - 1 - strip);
  // The conditions go through ballots, so that the compiler knows that the warp stays together.
  Handover<kLanes> handover(mail, relay + kTicketParts, ballot(strip == 0) != 0,
                            (kForward ? 0 : gridDim.x) + strip);
  if (ballot(near_edges<kPairs>(scan.search, x, kStripColumns)) != 0 ||
      (!kForward && scan.uniqueness_percent != 0)) {
    sweep_strip<Math, kLanes, kForward, false>(scan, words, volume, handover, x);
  } else {
    sweep_strip<Math, kLanes, kForward, true>(scan, words, volume, handover, x);
  }
}

template <bool kForward>
struct Job {
  const Scan& scan;
  const SweepWords& words;
  SweepMemory memory;
  cudaStream_t stream;

  template <typename Math, int kLanes>
  cudaError_t run() const {
    return launch(sweep_kernel<Math, kLanes, kForward>,
                  words.layout.width / (kWarp / kLanes * kColumns), kWarp, 0, stream, scan, words,
                  reinterpret_cast<Bytes*>(memory.volume), reinterpret_cast<uint4*>(memory.relay));
  }
  cudaError_t start() const {
    return dispatch<kLeastLanes, kWarp>(*this, lanes_for(scan.search), scan.arithmetic);
  }
};

}  // namespace

WordLayout sweep_layout(const rules::Search& search) {
  const int lanes = lanes_for(search);
  return {rules::round_up(search.width, kWarp / lanes * kColumns),
          rules::round_up(search.height, 4), lanes * kCells, 2};
}

std::uint64_t sweep_volume_bytes(const rules::Search& search) {
  const WordLayout layout = sweep_layout(search);
  return static_cast<std::uint64_t>(layout.width) * search.height * layout.span;
}

std::size_t sweep_relay_bytes(const rules::Search& search) {
  return sizeof(uint4) * (kTicketParts + search.height * 2 * lanes_for(search));
}

cudaError_t sweep_forward(const Scan& scan, const SweepWords& words, SweepMemory memory,
                          cudaStream_t stream) {
  return Job<true>{scan, words, memory, stream}.start();
}

cudaError_t sweep_backward(const Scan& scan, const SweepWords& words, SweepMemory memory,
                           cudaStream_t stream) {
  return Job<false>{scan, words, memory, stream}.start();
}

}  // namespace kernels
}  // namespace cstereo
