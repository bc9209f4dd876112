// The page of `calibrate --web`, which guides the person who holds the board.
#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <opencv2/core/core.hpp>
#include <vector>

#include "apps/web/server.h"

namespace cstereo {
namespace web {

class BoardPage {
 public:
  struct Progress {
    std::size_t views, wanted;
    double left_coverage, right_coverage;  ///< Shares of the images.
    std::string advice;
  };

  /// A viewer may ask to solve once there are `least_views`.
  BoardPage(const Access& access, std::size_t least_views);

  const std::string& url() const { return server_.url(); }

  /// The picture is encoded only if a viewer asks for it, and must not change meanwhile.
  void show(const cv::Mat& picture, const Progress& progress);

  bool asked_to_solve() const;
  void show_solving();

  /// The program is about to end, so this gives those who are watching a moment to fetch the lines.
  void show_result(bool solved, const std::vector<std::string>& lines);

 private:
  using Clock = std::chrono::steady_clock;
  using Lock = std::unique_lock<std::mutex>;
  enum class Phase { Collecting, Solving, Solved, Failed };

  Response answer(const Request& request);
  Response state();
  Response picture();
  Response solve();

  const std::size_t least_views_;

  mutable std::mutex mutex_;  // Guards all but the server.
  std::condition_variable asked_;
  Phase phase_ = Phase::Collecting;
  cv::Mat picture_;
  std::uint64_t serial_ = 0;
  Progress progress_;
  std::vector<std::string> result_;
  Clock::time_point shown_at_, asked_at_;

  Server server_;  // Last, so that its thread is the first to go.
};

}  // namespace web
}  // namespace cstereo
