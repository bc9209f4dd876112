// The window's picture, with and without a Frame's own overlay.
#include "apps/cstereo/live/screen.h"

#include "tests/common/environment.h"

namespace cstereo {
namespace test {
namespace {

TEST(Screen, ShowsAFramesOverlayIfItsStyleIsTheOneWantedAndElsePaintsTheSame) {
  cv::Mat_<std::uint8_t> both(60, 106);
  cv::RNG(1).fill(both, cv::RNG::UNIFORM, 0, 256);
  const InputImage all(both.data, PixelFormat::Grey8, both.cols, both.rows);
  const TimedPair pair(all.crop({0, 0, 100, 60}), all.crop({6, 0, 100, 60}));
  Options options;
  options.backend = Backend::Cpu;
  options.disparities = 16;
  Pipeline pipeline(options);
  const unsigned sources = Frame::kDisparity | Frame::kColour;

  for (const display::View view : {display::View::Overlay, display::View::Map}) {
    display::Screen screen;
    screen.view = view;
    screen.opacity = 0.4;
    const Frame plain = pipeline.process(pair, sources);
    screen.refit(plain);
    const cv::Mat painted = screen.draw(plain, {}).clone();
    pipeline.set_overlay_style(screen.overlay_style(plain));
    Frame frame = pipeline.process(pair, sources | Frame::kOverlay);
    EXPECT_EQ(cv::norm(screen.draw(frame, {}), painted), 0);

    const Image<BgrPixel> marked(frame.overlay.width, frame.overlay.height, {1, 2, 3});
    frame.overlay = marked;
    EXPECT_EQ(screen.draw(frame, {}).at<cv::Vec3b>(200, 20), cv::Vec3b(1, 2, 3));
    frame.overlay_style.near_px += 1;
    EXPECT_EQ(cv::norm(screen.draw(frame, {}), painted), 0);
  }
}

}  // namespace
}  // namespace test
}  // namespace cstereo
