// The `fast` preset's full-size level: fused aggregation over each tile's own bands.
#pragma once

#include "kernels/rules/bands.h"
#include "kernels/words.h"

namespace cstereo {
namespace kernels {

/// The tiles cover its padded area.
WordLayout bands_layout(const rules::Search& search);

/// With every tile holding all the bands that it may.
std::uint64_t bands_volume_bytes(const rules::Search& search);

struct Bands {
  rules::Plane<const rules::Tile> tiles;
  std::uint8_t* volume;
};

/// The two horizontal paths. Fills the volume.
cudaError_t scan_band_rows(const Scan& scan, const Words<1>& words, const Bands& bands,
                           cudaStream_t stream);

/// The two vertical paths. Uses up the volume and fills `scan.winners`.
cudaError_t scan_band_columns(const Scan& scan, const Words<1>& words, const Bands& bands,
                              cudaStream_t stream);

}  // namespace kernels
}  // namespace cstereo
