#include "lib/pipeline/stages.h"

#include "lib/matcher/depth.h"

namespace cstereo {
namespace pipeline {

Stages::Stages(const Processor& processor, const MatchPlan& plan, const RectifiedGeometry& geometry,
               const EngineSetup& setup)
    : geometry_(geometry),
      dsi_(plan.options.min_disparity),
      engine_(processor.make_engine(plan, setup)),
      navigation_(processor.backend == Backend::Cuda
                      ? make_device_navigation(setup)
                      : make_host_navigation(engine_->pool(), setup)) {}

// The scan reads the map as it was measured. The limits come after the holes are filled, so that
// what they drop stays dropped.
void Stages::run(const TimedPair& pair, const FrameImages& images, Stream stream) {
  const Options& options = engine_->plan().options;
  const Navigation& request = images.navigation;
  const bool scans = !request.result.empty();
  if (scans || wants_any(images)) check_geometry(geometry_);

  const Matched matched = engine_->match(pair.left, pair.right, images, stream);
  const ImageView<Disparity>& map = matched.map;
  if (scans) navigation_->scan(request, matched, images.confidence, stream);
  if (options.fill_holes) engine_->fill_holes(map, stream);
  if (request.has_limits()) navigation_->apply_limits(request, map, images.confidence, stream);
  if (wants_any(images)) {
    engine_->reproject(
        make_reprojection(geometry_, map, matched.colours, images, request.decimation()), stream);
  }
  if (!images.colour.empty()) {
    auto* const pixels = reinterpret_cast<rules::Bgr*>(images.colour.data);
    engine_->make_colour({matched.colours, {pixels, map.width, map.height, map.width}}, stream);
  }
  if (!images.dsi.empty()) {
    const VolumeView<std::uint8_t> dsi(images.dsi.data, map.width, map.height, options.disparities,
                                       map.memory);
    dsi_.run(matched.left, matched.right, dsi, stream);
  }
}

}  // namespace pipeline
}  // namespace cstereo
