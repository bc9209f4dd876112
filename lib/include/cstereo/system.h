// What this build of cstereo contains, and the GPUs that it can see.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "cstereo/api.h"

namespace cstereo {

struct DeviceInfo {
  std::string name;
  int architecture = 0;  ///< 62 for sm_62.
  int multiprocessors = 0;
  int registers_per_block = 0;
  int threads_per_block = 0;
  std::size_t shared_bytes_per_block = 0;
  std::size_t memory_bytes = 0;
  bool integrated = false;  ///< Shares its memory with the CPU, as on a Jetson.
};

struct SystemInfo {
  std::string version;              ///< Of cstereo.
  std::string cuda_version;         ///< Of the toolkit; empty in a build without CUDA.
  std::string cuda_architectures;   ///< Those compiled in, such as "62 72".
  std::string cuda_problem;         ///< Why Backend::Cuda cannot run; empty if it can.
  std::vector<DeviceInfo> devices;  ///< In CUDA's order.
};

/// Never throws for a missing GPU or driver: see `cuda_problem`.
CSTEREO_API SystemInfo system_info();

}  // namespace cstereo
