// Fused aggregation for GPUs with many multiprocessors: every row at once, then every column.
#pragma once

#include "kernels/words.h"

namespace cstereo {
namespace kernels {

/// Three paths' additions must fit in a byte.
constexpr int kLinesMaxP2 = 85;
constexpr int kLinesMaxDisparities = 256;

using LineWords = Words<4>;

WordLayout lines_layout(const rules::Search& search);
std::uint64_t lines_volume_bytes(const rules::Search& search);

/// The two horizontal paths. Fills the volume.
cudaError_t scan_rows(const Scan& scan, const LineWords& words, std::uint8_t* volume,
                      cudaStream_t stream);

/// The two vertical paths. Uses up the volume and fills `scan.winners`.
cudaError_t scan_columns(const Scan& scan, const LineWords& words, std::uint8_t* volume,
                         cudaStream_t stream);

}  // namespace kernels
}  // namespace cstereo
