#include "cstereo/stages.h"

#include <algorithm>
#include <functional>

#include "cstereo/options.h"
#include "lib/matcher/cpu/dsi.h"
#include "lib/matcher/cuda/stages.h"
#include "lib/rig/raw_image.h"

namespace cstereo {
namespace {

static_assert(kOutsideCost == rules::kOutsideCost, "the rules and the API must agree");

using GreyView = ImageView<const std::uint8_t>;

template <typename Cell>
void check_volume(const char* what, const VolumeView<Cell>& volume, int min_disparity) {
  check_layout(what, volume.data, volume.width, volume.height, volume.width * sizeof(Cell),
               sizeof(Cell), sizeof(Cell));
  Options range;
  range.disparities = volume.disparities;
  range.min_disparity = min_disparity;
  validate(range);
}

template <typename Cell>
void transpose_cells(const VolumeView<Cell>& from, const VolumeView<Cell>& to, Stream stream) {
  check_volume("the source volume", from, 0);
  check_volume("the target volume", to, 0);
  if (to.width != from.height || to.height != from.width || to.disparities != from.disparities) {
    throw Error("the target volume is " + size_text(to.width, to.height) + "x" +
                std::to_string(to.disparities) + ", but must be " +
                size_text(from.height, from.width) + "x" + std::to_string(from.disparities));
  }
  if (from.memory != to.memory) throw Error("one volume is on the host and one on the device");
  const std::less<const Cell*> before;
  if (before(from.data, to.data + to.cell_count()) &&
      before(to.data, from.data + from.cell_count())) {
    throw Error("the source and target volumes overlap");
  }

  const std::size_t depth = from.disparities;
  if (from.memory == Memory::Device) {
    cuda::transpose(from.data, to.data, from.width, from.height, depth * sizeof(Cell), stream);
    return;
  }
  for (int y = 0; y < from.height; ++y) {
    for (int x = 0; x < from.width; ++x) {
      std::copy_n(from.data + (y * from.width + x) * depth, depth,
                  to.data + (x * from.height + y) * depth);
    }
  }
}

}  // namespace

// Hidden, or its member templates would inherit CSTEREO_API.
struct __attribute__((visibility("hidden"))) CensusDsi::State {
  int min_disparity = 0;
  std::unique_ptr<cpu::DsiStage> host;
  std::unique_ptr<cuda::DsiStage> device;

  template <typename Cell>
  void run(const GreyView& left, const GreyView& right, const VolumeView<Cell>& dsi,
           Stream stream) {
    check_pair(left, right);
    check_volume("the volume", dsi, min_disparity);
    if (dsi.width != left.width || dsi.height != left.height) {
      throw Error("the volume is " + size_text(dsi.width, dsi.height) + ", but the images are " +
                  size_text(left.width, left.height));
    }
    if (left.memory != dsi.memory || right.memory != dsi.memory) {
      throw Error("the images and the volume must be all on the host or all on the device");
    }
    const rules::SearchSpace search = {0,
                                       0,
                                       dsi.width,
                                       dsi.height,
                                       min_disparity,
                                       dsi.disparities,
                                       rules::kWindowReachX,
                                       dsi.width - rules::kWindowReachX};
    if (dsi.memory == Memory::Host) {
      if (!host || !host->serves(search))
        host.reset(new cpu::DsiStage(*cpu::routines_for(CpuEngine::Auto), search));
      host->run(plane_of(left), plane_of(right), dsi.data, sizeof(Cell));
      return;
    }
    if (!device) device = cuda::make_dsi_stage();
    device->run(left, right, search, dsi.data, stream);
  }
};

CensusDsi::CensusDsi(int min_disparity) : state_(new State) {
  state_->min_disparity = min_disparity;
}
CensusDsi::~CensusDsi() = default;
CensusDsi::CensusDsi(CensusDsi&&) noexcept = default;
CensusDsi& CensusDsi::operator=(CensusDsi&&) noexcept = default;

void CensusDsi::run(GreyView left, GreyView right, VolumeView<std::uint8_t> dsi, Stream stream) {
  state_->run(left, right, dsi, stream);
}

void CensusDsi::run(GreyView left, GreyView right, VolumeView<std::uint16_t> dsi, Stream stream) {
  state_->run(left, right, dsi, stream);
}

void transpose(VolumeView<std::uint8_t> from, VolumeView<std::uint8_t> to, Stream stream) {
  transpose_cells(from, to, stream);
}

void transpose(VolumeView<std::uint16_t> from, VolumeView<std::uint16_t> to, Stream stream) {
  transpose_cells(from, to, stream);
}

}  // namespace cstereo
