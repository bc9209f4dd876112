// The reference engine: the definition of a map in plain C++, and the tests' oracle.
#include "lib/core/src/engine.h"

#include <algorithm>

#include "lib/core/src/image.h"
#include "lib/core/src/parallel.h"

namespace cstereo {
namespace {

using GreyImage = Image<std::uint8_t>;

class ReferenceEngine : public Engine {
 public:
  explicit ReferenceEngine(Plan plan) : plan_(std::move(plan)) {
    if (const RectifyMaps* maps = plan_.options.rectification.get()) {
      taps_[0] = make_taps(maps->left, maps->source_width, maps->source_height);
      taps_[1] = make_taps(maps->right, maps->source_width, maps->source_height);
    }
  }

  void compute(const Frame& frame) override {
    const rules::RawImage raw[2] = {raw_of(frame.left), raw_of(frame.right)};
    int bits = 0;
    for (const rules::RawImage& image : raw) {
      for (int y = 0; y < image.height; ++y) {
        for (int x = 0; x < image.width; ++x) bits |= image.bits_at(x, y);
      }
    }
    const int shift = rules::shift_for(bits);
    const int w = plan_.width, h = plan_.height, count = plan_.options.disparities;
    const int first = plan_.options.min_disparity;
    GreyImage grey[2] = {{w, h}, {w, h}};
    Image<std::uint64_t> words[2] = {{w, h}, {w, h}};
    for (int i = 0; i < 2; ++i) {
      each_pixel([&](int x, int y) {
        grey[i](x, y) = plan_.options.rectification
                            ? rules::rectified_grey(raw[i], taps_[i](x, y), shift)
                            : raw[i].grey(x, y, shift);
      });
      const rules::Grey plane = plane_of(grey[i]);
      each_pixel([&](int x, int y) {
        for (int k = 0; k < 63; ++k) {
          const bool darker = plane.nearest(x + k % 9 - 4, y + k / 9 - 3) < plane(x, y);
          words[i](x, y) = words[i](x, y) << 1 | (darker ? 1 : 0);
        }
      });
    }
    const auto at = [&](int x, int y) { return (static_cast<std::size_t>(y) * w + x) * count; };
    std::vector<std::uint8_t> costs(at(0, h));
    std::vector<std::int16_t> sums(costs.size());
    each_pixel([&](int x, int y) {
      for (int d = 0; d < count; ++d) {
        const int there = x - first - d;
        costs[at(x, y) + d] = there < 0 || there >= w
                                  ? 24
                                  : __builtin_popcountll(words[0](x, y) ^ words[1](there, y));
      }
    });
    for (int path = 0; path < 4; ++path) {
      const int length = path < 2 ? w : h;
      parallel_for(path < 2 ? h : w, plan_.options.threads, [&](int line) {
        std::vector<std::int16_t> before(count + 2, 999), now(count + 2, 999);
        for (int step = 0; step < length; ++step) {
          const int along = path % 2 == 0 ? step : length - 1 - step;
          const std::size_t cell = path < 2 ? at(along, line) : at(line, along);
          const int low = *std::min_element(before.begin(), before.end());
          for (int d = 0; d < count; ++d) {
            const int near = std::min(before[d], before[d + 2]) + plan_.options.p1;
            const int best = std::min({int{before[d + 1]}, near, low + plan_.options.p2});
            now[d + 1] = costs[cell + d] + best - low;
            sums[cell + d] += now[d + 1];
          }
          before.swap(now);
        }
      });
    }
    const Outputs& out = frame.outputs;
    each_pixel([&](int x, int y) {
      const std::int16_t* cells = &sums[at(x, y)];
      const int best = static_cast<int>(std::min_element(cells, cells + count) - cells);
      const bool valid = grey[0](x, y) != 0;
      if (!out.disparity.empty()) {
        out.disparity(x, y) = valid ? (first + best) * kDisparityScale : kInvalidDisparity;
      }
      if (!out.confidence.empty()) out.confidence(x, y) = std::max(255 - cells[best], 0);
      if (!out.left.empty()) out.left(x, y) = grey[0](x, y);
      if (!out.right.empty()) out.right(x, y) = grey[1](x, y);
    });
  }

  void enqueue(const Frame& frame, Stream) override { compute(frame); }
  void reset_history() override {}
  std::size_t working_bytes() const override {
    return std::size_t{3} * plan_.width * plan_.height * plan_.options.disparities;
  }

 private:
  template <typename Body>
  void each_pixel(Body body) const {
    parallel_for(plan_.height, plan_.options.threads, [&](int y) {
      for (int x = 0; x < plan_.width; ++x) body(x, y);
    });
  }

  Plan plan_;
  Image<rules::Tap> taps_[2];
};

}  // namespace

std::unique_ptr<Engine> make_reference_engine(const Plan& plan) {
  return std::unique_ptr<Engine>(new ReferenceEngine(plan));
}

}  // namespace cstereo
