// cstereo info: what was built, its limits, and the GPUs.
#include <cstdio>

#include "apps/cstereo/common/command_line.h"
#include "cstereo/options.h"
#include "cstereo/system.h"

namespace cstereo {
namespace app {

int run_info(const Strings& arguments) {
  const CommandLine line("info", "Prints what was built, its limits, and the GPUs that it sees.");
  if (!line.parse(arguments).empty()) throw UsageError("info takes no arguments");

  const SystemInfo info = system_info();
  std::printf("cstereo %s\n", info.version.c_str());
  if (info.cuda_version.empty()) {
    std::puts("CUDA:    not built in");
  } else {
    std::printf("CUDA:    %s, for architectures %s\n", info.cuda_version.c_str(),
                info.cuda_architectures.c_str());
  }
#ifdef CSTEREO_CORE_ONLY
  std::puts("parts:   core");
#else
  std::puts("parts:   core, image files (OpenCV), calibration (yaml-cpp), cameras (GStreamer)");
#endif
  std::printf("limits:  %d pixels a side, %d disparities\n", kMaxImageSide, kMaxDisparities);
  if (info.cuda_problem.empty()) {
    std::puts("backend: cuda");
  } else {
    std::printf("backend: cpu (%s)\n", info.cuda_problem.c_str());
  }
  for (std::size_t i = 0; i < info.devices.size(); ++i) {
    const DeviceInfo& device = info.devices[i];
    std::printf("GPU %zu:   %s, sm_%d, %d SMs, %zu MiB%s\n", i, device.name.c_str(),
                device.architecture, device.multiprocessors, device.memory_bytes >> 20,
                device.integrated ? " shared with the CPU" : "");
    std::printf("         a block has %d threads, %d registers and %zu KiB of shared memory\n",
                device.threads_per_block, device.registers_per_block,
                device.shared_bytes_per_block >> 10);
  }
  return 0;
}

}  // namespace app
}  // namespace cstereo
