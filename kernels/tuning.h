// Every number that changes only how quickly the kernels run, never what they compute. The values
// were chosen on 2, 8 and 132 multiprocessors of a Hopper GPU; docs/performance.md has the method.
#pragma once

// A number that differs by architecture. The Jetsons' code needs more registers than Hopper's, and
// would spill within the same bound. As a count of resident blocks, 0 leaves it to the compiler.
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
#define CSTEREO_BY_ARCH(from_hopper, jetsons) (from_hopper)
#else
#define CSTEREO_BY_ARCH(from_hopper, jetsons) (jetsons)
#endif

// Kepler's code needs more still.
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 500
#define CSTEREO_ON_KEPLER(kepler, later) (kepler)
#else
#define CSTEREO_ON_KEPLER(kepler, later) (later)
#endif

namespace cstereo {
namespace kernels {
namespace tuning {

// Kernels with a thread for each pixel.
constexpr int kPixelThreads = 128;

// Rectification: the pixels that one thread takes, and the rows that one block does. Without
// a count of resident blocks, the compiler saves registers by making each load wait for the last.
constexpr int kRemapPixels = 8, kRemapRows = 4, kRemapBlocks = 8;

// The overlay.
constexpr int kOverlayThreads = 128, kOverlayBlocks = CSTEREO_ON_KEPLER(6, 8);

// Census descriptors.
constexpr int kCensusThreads = 128, kCensusBlocks = CSTEREO_BY_ARCH(8, 4);

// Census + DSI. The largest tile takes 39 KB of shared memory.
constexpr int kDsiThreads = 128;
constexpr int kDsiTileColumns = 128, kDsiTileDisparities = 256;
constexpr int kDsiBlocks = CSTEREO_BY_ARCH(6, 3);

// Transpose.
constexpr int kTransposeTileSide = 8, kTransposeTileUnits = 16;

// Staged aggregation.
constexpr int kStagedThreads = 128;
constexpr int kStagedBlocks = CSTEREO_BY_ARCH(0, 4);
constexpr int kStagedPrefetchSteps = 4;

// Fused aggregation: resident blocks. Those of the columns go by the pairs in a lane's slice.
constexpr int kRowBlocks = CSTEREO_BY_ARCH(8, 6);
template <int kPairs>
struct Columns {
  static constexpr int kBlocks = CSTEREO_BY_ARCH(kPairs == 6 ? 8 : 5, CSTEREO_ON_KEPLER(4, 5));
};

// From this many multiprocessors on, a frame is bound by the length of its paths, not their work.
constexpr int kShortSliceMultiprocessors = 14;

// The left-right check. The longest piece of a row takes 26 KB of shared memory.
constexpr int kConsistencyThreads = 160, kConsistencyPiece = 1536;

// Smoothing: a tile's columns, and the runs of rows that one thread takes.
constexpr int kSmoothColumns = 72, kSmoothRuns = 4, kSmoothRunRows = 7;
constexpr int kSmoothBlocks = CSTEREO_BY_ARCH(4, 2);

// The speckle filter.
constexpr int kSpeckleWarps = 8, kSpeckleBlocks = CSTEREO_BY_ARCH(8, 2);

// Navigation. The limits' rows are those that one thread takes.
constexpr int kGroundThreads = 256, kScanThreads = 32, kScanEndsThreads = 64, kLimitRows = 8;

}  // namespace tuning
}  // namespace kernels
}  // namespace cstereo
