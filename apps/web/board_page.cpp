#include "apps/web/board_page.h"

#include <thread>

#include "apps/web/json.h"
#include "cstereo/io.h"
#include "cstereo/verdict.h"

namespace cstereo {
namespace web {
namespace {

// A small computer may search one pair for seconds.
constexpr std::chrono::seconds kLongestSearch(5);

// A viewer is waited for so long. The others, and the answers on their way, then get a moment.
constexpr std::chrono::seconds kBoardWatchedFor(5);
constexpr std::chrono::milliseconds kMoment(500);

constexpr const char* kBoardPage =
#include "board.html.inc"
    ;

}  // namespace

BoardPage::BoardPage(const Access& access, std::size_t least_views)
    : least_views_(least_views),
      progress_{0, 0, 0, 0, verdict_while_waiting(0).text},
      server_(access, [this](const Request& request) { return answer(request); }) {}

void BoardPage::show(const cv::Mat& picture, const Progress& progress) {
  const Lock lock(mutex_);
  picture_ = picture;
  progress_ = progress;
  shown_at_ = Clock::now();
  ++serial_;
}

bool BoardPage::asked_to_solve() const {
  const Lock lock(mutex_);
  return phase_ != Phase::Collecting;
}

void BoardPage::show_solving() {
  const Lock lock(mutex_);
  phase_ = Phase::Solving;
}

void BoardPage::show_result(bool solved, const std::vector<std::string>& lines) {
  Lock lock(mutex_);
  phase_ = solved ? Phase::Solved : Phase::Failed;
  result_ = lines;
  const Clock::time_point last = asked_at_;
  if (last == Clock::time_point()) return;
  const bool fetched =
      asked_.wait_until(lock, last + kBoardWatchedFor, [&] { return asked_at_ > last; });
  lock.unlock();
  if (fetched) std::this_thread::sleep_for(kMoment);
}

Response BoardPage::state() {
  const char* const kPhases[] = {"collecting", "solving", "solved", "failed"};
  const Lock lock(mutex_);
  asked_at_ = Clock::now();
  asked_.notify_all();
  const std::chrono::duration<double> silence = asked_at_ - shown_at_;
  const bool collecting = phase_ == Phase::Collecting;
  const bool silent = collecting && serial_ > 0 && silence > kLongestSearch;
  const std::string fault = silent ? verdict_while_waiting(silence.count()).text : "";
  return {kOk, "application/json",
          json::object({{"serial", std::to_string(serial_)},
                        {"phase", json::string(kPhases[static_cast<int>(phase_)])},
                        {"fault", json::string(fault)},
                        {"views", std::to_string(progress_.views)},
                        {"wanted", std::to_string(progress_.wanted)},
                        {"can_solve", json::boolean(collecting && progress_.views >= least_views_)},
                        {"left_coverage", json::number(progress_.left_coverage)},
                        {"right_coverage", json::number(progress_.right_coverage)},
                        {"advice", json::string(progress_.advice)},
                        {"result", json::array(result_, json::string)}})};
}

Response BoardPage::picture() {
  Lock lock(mutex_);
  const cv::Mat picture = picture_;
  lock.unlock();
  if (picture.empty()) return plain(kNoContent, "");
  return {kOk, "image/jpeg", encode_image("picture.jpg", picture)};
}

Response BoardPage::solve() {
  const Lock lock(mutex_);
  if (progress_.views < least_views_) {
    throw Error("solving needs " + std::to_string(least_views_) + " views or more");
  }
  if (phase_ == Phase::Collecting) phase_ = Phase::Solving;
  return plain(kOk, "");
}

Response BoardPage::answer(const Request& request) {
  const std::string route = request.method + " " + request.path;
  if (route == "GET /") return {kOk, "text/html; charset=utf-8", kBoardPage};
  if (route == "GET /state") return state();
  if (route == "GET /picture.jpg") return picture();
  if (route == "PUT /solve") return solve();
  return plain(kNotFound, "There is no such page.");
}

}  // namespace web
}  // namespace cstereo
