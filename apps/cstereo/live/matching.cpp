#include "apps/cstereo/live/matching.h"

#include <algorithm>
#include <thread>

#include "apps/cstereo/live/statistics.h"
#include "apps/cstereo/matcher_flags.h"

namespace cstereo {
namespace app {
namespace live {
namespace {

template <typename Pixel>
ImageView<Pixel> sized(Image<Pixel>& image, int width, int height) {
  if (image.width() != width || image.height() != height) image = Image<Pixel>(width, height);
  return image;
}

}  // namespace

Matching::Matching(Plan plan, CalibrationFlags& calibration, HealthFlags& health)
    : plan_(std::move(plan)),
      calibration_(calibration),
      health_(health),
      watch_(health),
      matcher_(make_matcher(plan_.options)),
      capture_(plan_.capture) {
  plan_.options.backend = matcher_.options().backend;
}

// A pair is read only once there is room for its result, so that it is as new as it can be.
void Matching::run(Channel& spare, Channel& matched) {
  std::unique_ptr<Result> result;
  CapturedPair pair;
  std::uint64_t count = 0;
  while (!stopped_ && (plan_.frames == 0 || count < plan_.frames)) {
    if (!result) result = spare.pop(kGlance);
    if (!result) continue;
    const bool changed = apply_changes();
    result->repeat = paused_;
    if (result->repeat && !(changed && pair.pixels)) {
      sit_out_pause();
      continue;
    }
    if (!result->repeat) {
      const Capture::Status status = read(pair);
      if (status == Capture::Status::End) return;
      if (status == Capture::Status::Timeout) continue;
      ++count;
    }
    match(pair, *result);
    result->number = count - 1;
    matched.push(std::move(result));
    result = nullptr;
  }
}

Capture::Status Matching::read(CapturedPair& pair) {
  if (!waiting_) waiting_since_ = Clock::now();
  const Capture::Status status = capture_.read(pair, kGlance);
  waiting_ = status == Capture::Status::Timeout;

  const double rate = capture_.frame_rate(), waited_s = seconds(Clock::now() - waiting_since_);
  const bool overdue = waiting_ && waited_s > std::max(1.0, rate > 0 ? 2 / rate : 0);
  if (overdue) pair = CapturedPair();  // A camera cannot be reopened while its buffer is held.
  if (status == Capture::Status::Pair) {
    pair.after_cut = pair.after_cut || missed_pairs_;
    missed_pairs_ = false;
  }
  const Lock lock(mutex_);
  source_.counts = capture_.counts();
  source_.live = capture_.live();
  source_.frame_rate = rate;
  source_.silent_s = overdue ? waited_s : 0;
  return status;
}

// A camera is still read, so that its faults are told and the pause is not counted as drops.
void Matching::sit_out_pause() {
  CapturedPair unseen;
  if (!capture_.live() || read(unseen) == Capture::Status::End) {
    std::this_thread::sleep_for(kGlance);
    waiting_ = false;
  }
  missed_pairs_ = capture_.live();
}

bool Matching::apply_changes() {
  std::vector<Change> changes;
  {
    const Lock lock(mutex_);
    changes.swap(changes_);
  }
  if (changes.empty()) return false;
  try {
    Options options = plan_.options;
    for (const Change& change : changes) change(options);
    Matcher matcher(options);
    if (width_ > 0) matcher.reserve(width_, height_);
    matcher_ = std::move(matcher);
    plan_.options = options;
    const Lock lock(mutex_);
    answer_ = settings_of(matcher_.options());
    return true;
  } catch (const std::exception& error) {
    const Lock lock(mutex_);
    answer_ = error.what();
    return false;
  }
}

void Matching::fit_to(const CapturedPair& pair) {
  const InputImage& image = pair.left;
  const Rectification& rectification = calibration_.rectification_for(image.width, image.height);
  geometry_ = rectification.geometry();
  const HealthFlags::Maps maps =
      health_.corrected(rectification.maps, pair.left, pair.right, plan_.options);
  if (plan_.options.rectification != maps) {
    plan_.options.rectification = maps;
    matcher_ = Matcher(plan_.options);
  }
  width_ = image.width;
  height_ = image.height;
}

void Matching::match(const CapturedPair& pair, Result& result) {
  fit_to(pair);
  const RectifyMaps* maps = plan_.options.rectification.get();
  const int width = maps ? maps->left.width() : width_;
  const int height = maps ? maps->left.height() : height_;
  Outputs outputs(sized(result.map, width, height));
  const bool check = watch_.is_due(plan_.options);
  if (plan_.keep_images || check) {
    outputs.left = sized(result.left, width, height);
    outputs.right = sized(result.right, width, height);
  }
  if (pair.after_cut) matcher_.reset_history();
  matcher_.compute(pair.left, pair.right, outputs);
  result.finished = Clock::now();
  result.pair = pair;
  result.geometry = geometry_;
  result.options = plan_.options;
  if (check) watch_.start(result);
}

void Matching::change_options(Change change) {
  const Lock lock(mutex_);
  changes_.push_back(std::move(change));
}

SourceState Matching::source() const {
  const Lock lock(mutex_);
  return source_;
}

std::string Matching::take_answer() {
  const Lock lock(mutex_);
  std::string answer;
  answer.swap(answer_);
  return answer;
}

}  // namespace live
}  // namespace app
}  // namespace cstereo
