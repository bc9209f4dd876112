// A CUDA stream, named without a CUDA header.
#pragma once

struct CUstream_st;  // NOLINT(readability-identifier-naming): CUDA's own name.

namespace cstereo {

/// The same type as cudaStream_t. Null is the default stream.
using Stream = CUstream_st*;

}  // namespace cstereo
