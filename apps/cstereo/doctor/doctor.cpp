// cstereo doctor: what this board, its plug-ins and its cameras can do, in one report.
#include <sys/utsname.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <fstream>
#include <map>
#include <random>

#include "apps/cstereo/common/command_line.h"
#include "cstereo/cameras.h"
#include "cstereo/pipeline.h"
#include "cstereo/system.h"
#include "lib/base/strings.h"
#include "lib/io/files.h"

namespace cstereo {
namespace app {
namespace {

class Report {
 public:
  // Each line is flushed, so that a crash in a driver leaves the lines before it.
  static void line(const std::string& topic, const std::string& text) {
    std::printf("%-8s %s\n", topic.empty() ? "" : (topic + ":").c_str(), text.c_str());
    std::fflush(stdout);
  }

  void problem(const std::string& topic, const std::string& text) {
    line(topic, "PROBLEM: " + text);
    ++problems;
  }

  int problems = 0;
};

// Empty if there is no such file.
std::string first_line_of(const std::string& path) {
  std::string line;
  std::ifstream file(path);
  std::getline(file, line);
  return text::printable(line.substr(0, line.find('\0')), 100);
}

void check_system() {
  utsname system = {};
  ::uname(&system);
  Report::line("system",
               std::string(system.sysname) + " " + system.release + " on " + system.machine);
  for (const char* file : {"/proc/device-tree/model", "/etc/nv_tegra_release"}) {
    if (!first_line_of(file).empty()) Report::line("", first_line_of(file));
  }
}

// nvpmodel keeps its mode as "pmode:0002", and names each as in "< POWER_MODEL ID=2 NAME=MAXN >".
void check_power_mode() {
  int mode = 0;
  if (std::sscanf(first_line_of("/var/lib/nvpmodel/status").c_str(), "pmode:%4d", &mode) != 1) {
    return Report::line("power", "no nvpmodel mode is set on this machine");
  }
  std::map<int, std::string> names;
  std::ifstream modes("/etc/nvpmodel.conf");
  for (std::string line; std::getline(modes, line);) {
    int id = 0;
    char name[64];
    if (std::sscanf(line.c_str(), " < POWER_MODEL ID=%4d NAME=%63[^ >]", &id, name) == 2)
      names[id] = name;
  }
  int fastest = mode;
  for (const auto& other : names) {
    if (text::starts_with(other.second, "MAXN")) fastest = other.first;
  }
  Report::line("power", text::trimmed("mode " + std::to_string(mode) + " " + names[mode]));
  const std::string change =
      fastest == mode ? "" : "sudo nvpmodel -m " + std::to_string(fastest) + " && ";
  Report::line("", "for full speed: " + change + "sudo jetson_clocks");
}

// Random dots on a slanted plane. The size is no multiple of any tile's.
std::array<Image<std::uint8_t>, 2> test_pair() {
  constexpr int kWidth = 333, kHeight = 121;
  std::array<Image<std::uint8_t>, 2> pair = {{{kWidth, kHeight}, {kWidth, kHeight}}};
  std::minstd_rand random;  // NOLINT(cert-msc32-c,cert-msc51-cpp): every report has the same pair.
  for (int y = 0; y < kHeight; ++y) {
    const int disparity = 4 + y / 4;
    for (int x = 0; x < kWidth; ++x) {
      pair[1](x, y) = random() % 256;
      pair[0](x, y) = x < disparity ? random() % 256 : pair[1](x - disparity, y);
    }
  }
  return pair;
}

// Two frames of a rig with a distorting lens, so that every stage runs.
std::string bytes_of_frames(Options options, Backend backend) {
  const auto pair = test_pair();
  Rig rig;
  rig.width = pair[0].width();
  rig.height = pair[0].height();
  rig.left.fx_px = rig.left.fy_px = 300;
  rig.left.cx_px = rig.width / 2.0;
  rig.left.cy_px = rig.height / 2.0;
  rig.left.lens = Lens::RadialTangential;
  rig.left.distortion[0] = -0.02;
  rig.right = rig.left;
  rig.translation_m = {{-0.1, 0, 0}};
  options.backend = backend;
  options.temporal = true;
  options.health_check = false;
  Pipeline pipeline(options);
  pipeline.set_rig(rig);
  pipeline.process({pair[0], pair[1]});
  const Frame frame = pipeline.process({pair[0], pair[1]},
                                       Frame::kDisparity | Frame::kConfidence | Frame::kDepthMm);
  std::string bytes;
  for (int y = 0; y < frame.geometry.height; ++y) {
    const std::size_t width = frame.geometry.width;
    bytes.append(reinterpret_cast<const char*>(frame.disparity.row(y)), width * sizeof(Disparity));
    bytes.append(reinterpret_cast<const char*>(frame.confidence.row(y)), width);
    bytes.append(reinterpret_cast<const char*>(frame.depth_mm.row(y)), 2 * width);
  }
  return bytes;
}

// Without a GPU, the CPU's fused engine is held against its staged one.
void check_kernels(Report& report) {
  const SystemInfo info = system_info();
  const Backend backend = info.cuda_problem.empty() ? Backend::Cuda : Backend::Cpu;
  if (backend == Backend::Cpu &&
      (!info.devices.empty() || support::exists("/etc/nv_tegra_release"))) {
    report.problem("kernels", "this machine's GPU is not used: " + info.cuda_problem);
  }
  const int before = report.problems;
  for (const Preset preset : {Preset::Fast, Preset::Balanced, Preset::Accurate}) {
    Options options;
    options.preset = preset;
    options.disparities = preset == Preset::Fast ? 64 : 128;
    options.fill_holes = preset == Preset::Balanced;
    try {
      const std::string expected = bytes_of_frames(options, Backend::Cpu);
      for (const Engine engine : {Engine::Auto, Engine::Staged}) {
        options.engine = engine;
        if (bytes_of_frames(options, backend) == expected) continue;
        throw Error(std::string("the ") + (engine == Engine::Staged ? "staged" : "fused") +
                    " engine does not give the CPU's bytes");
      }
    } catch (const Error& error) {
      report.problem("kernels", std::string(to_string(preset)) + ": " + error.what());
    }
  }
  if (report.problems > before) return;
  Report::line("kernels", backend == Backend::Cuda
                              ? "the GPU gives the CPU's bytes, with every preset and both engines"
                              : "no GPU to check; the CPU's two engines agree on every preset");
}

void check_plugins(Report& report) {
  Report::line("plugins", gstreamer_version());
  Strings found;
  for (const ElementInfo& element : list_elements()) {
    const std::string lack =
        "no " + element.name + ", for " + element.purpose + "; it comes with " + element.package;
    if (element.installed) {
      found.push_back(element.name);
    } else if (element.essential) {
      report.problem("", lack);
    } else {
      Report::line("", lack);
    }
  }
  Report::line("", "found " + (found.empty() ? "none" : text::join(found, ", ")));
}

void check_cameras(Report& report) {
  Strings commands, without_argus;
  const auto add = [](Strings& list, const std::string& command) {
    if (!command.empty() && std::count(list.begin(), list.end(), command) == 0)
      list.push_back(command);
  };
  const std::vector<CameraDevice> cameras = list_cameras();
  for (const CameraDevice& camera : cameras) {
    Report::line("camera", text::trimmed(camera.device + " " + camera.name));
    for (const std::string& modes : camera.modes) Report::line("", modes);
    if (!camera.problem.empty()) report.problem("", camera.problem);
    add(commands, camera.command);
    add(without_argus, camera.command_without_argus);
  }
  if (cameras.empty()) Report::line("camera", "none found");
  if (commands.empty()) {
    return Report::line(
        "try",
        "cstereo live --source data/sample/moving.avi --calibration data/sample/moving.yaml");
  }
  for (const std::string& command : commands) Report::line("try", command);
  if (!without_argus.empty()) {
    Report::line("",
                 "csi:// gives no frame from a sensor that Argus does not know. For one of those:");
  }
  for (const std::string& command : without_argus) Report::line("try", command);
  Report::line("",
               "Once the rig is calibrated, give --calibration FILE in place of --camera-size.");
}

}  // namespace

int run_doctor(const Strings& arguments) {
  const CommandLine line(
      "doctor",
      "Checks the GPU, the power mode, the plug-ins and the cameras, and suggests a\n"
      "command. Paste its report into a bug report. It exits with 1 on any PROBLEM.");
  if (!line.parse(arguments).empty()) throw UsageError("doctor takes no arguments");
  Report report;
  run_info({});
  check_system();
  check_power_mode();
  check_kernels(report);
  check_plugins(report);
  check_cameras(report);
  return report.problems == 0 ? 0 : 1;
}

}  // namespace app
}  // namespace cstereo
