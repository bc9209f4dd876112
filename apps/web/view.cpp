#include "apps/web/view.h"

#include <algorithm>

#include "apps/web/snapshot.h"
#include "cstereo/verdict.h"
#include "lib/base/strings.h"

namespace cstereo {
namespace web {
namespace {

constexpr std::chrono::seconds kWatchedFor(3);

// The time from one frame with the watched outputs to the next: as intended, which is less than
// the page's period, and the most that is waited for.
constexpr std::chrono::milliseconds kWholeEvery(50), kWholeLasts(250);

constexpr std::size_t kMostHeld = 4;  // One takes 25 MB at 1280x720.

constexpr unsigned kMetricOutputs = Frame::kDepthM | Frame::kPoints | Frame::kScan;
constexpr unsigned kPlainOutputs =
    Frame::kDisparity | Frame::kConfidence | Frame::kLeft | Frame::kRight | Frame::kColour;

constexpr const char* kPage =
#include "live.html.inc"
    ;

double seconds_since(Clock::time_point time) {
  return std::chrono::duration<double>(Clock::now() - time).count();
}

Picture picture_in(const Request& request) {
  return request.query.count("view") ? parse_picture(request.query.at("view")) : Picture::Overlay;
}

double place_in(const Request& request, const char* axis) {
  double place = 0;
  return text::parse_number(field(request.query, axis), place) ? place : 0.5;
}

// No frame is held under 0.
int held_number_in(const Request& request) {
  int number = 0;
  return text::parse_integer(field(request.query, "held"), number) ? number : 0;
}

void require_metric(const Shown& shown, const std::string& user) {
  if (shown.serial == 0 || shown.metric()) return;
  throw Error(user + " needs a calibration whose baseline is in metres");
}

Shown before_first_frame(const Options& options) {
  Shown shown;
  shown.options = options;
  return shown;
}

}  // namespace

View::View(const Access& access, const Options& options, Apply apply)
    : apply_(std::move(apply)),
      shown_(before_first_frame(options)),
      server_(access, [this](const Request& request) { return answer(request); }) {}

// A pipeline without a baseline would throw for a metric output, and so end the run.
unsigned View::watched_outputs() const {
  const Clock::time_point now = Clock::now();
  unsigned outputs = 0;
  for (const auto& watched : watched_until_) {
    if (now < watched.second) outputs |= watched.first;
  }
  return shown_.metric() ? outputs : outputs & ~kMetricOutputs;
}

unsigned View::outputs() const {
  const Lock lock(mutex_);
  const unsigned outputs = watched_outputs();
  const bool next_but_one_will_do = shown_at_ + 2 * step_ <= whole_at_ + kWholeEvery;
  return next_but_one_will_do && has_outputs(whole_.frame, outputs) ? 0 : outputs;
}

void View::take(const Frame& frame) {
  const Clock::time_point now = Clock::now();
  step_ = now - shown_at_;
  shown_at_ = now;
  shown_.frame = frame;
  ++shown_.serial;
  if (has_outputs(frame, watched_outputs())) {
    whole_ = shown_;
    whole_at_ = now;
  } else if (now > whole_at_ + kWholeLasts || !frame.camera_fault.empty()) {
    whole_ = Shown();
  }
}

void View::show(const Frame* frame, std::string statistics, double silent_s) {
  const Lock lock(mutex_);
  if (frame != nullptr) take(*frame);
  shown_.statistics = std::move(statistics);
  shown_.silent_s = silent_s;
}

// The period is a mean over about the last second.
void View::show(const Frame& frame) {
  const Lock lock(mutex_);
  take(frame);
  finds_silence_ = true;
  if (shown_.serial == 1) return;
  const double step_s = std::chrono::duration<double>(step_).count();
  period_s_ += (step_s - period_s_) * std::max(std::min(period_s_, 1.0), 1.0 / (shown_.serial - 1));
  shown_.statistics = text::fixed(1 / period_s_, 1) + " fps";
}

void View::show(const Options& options) {
  const Lock lock(mutex_);
  shown_.options = options;
}

Shown View::watch(unsigned outputs) {
  const Lock lock(mutex_);
  watched_until_[outputs] = Clock::now() + kWatchedFor;
  Shown shown = shown_;
  if (!has_outputs(shown.frame, outputs) && whole_.serial > 0) {
    shown.frame = whole_.frame;
    shown.serial = whole_.serial;
  }
  if (finds_silence_ && seconds_since(shown_at_) > std::max(1.0, 2 * period_s_)) {
    shown.silent_s = seconds_since(shown_at_);
    shown.statistics.clear();
  }
  return shown;
}

// Null if the request is for the latest frame.
View::Held* View::held_for(const Request& request) {
  if (!request.query.count("held")) return nullptr;
  const auto found = held_.find(held_number_in(request));
  if (found == held_.end()) throw Error("the paused frame is no longer kept");
  return &found->second;
}

Response View::hold() {
  Shown shown = watch(kPlainOutputs | kMetricOutputs);
  if (!shown.current()) throw Error(verdict_while_waiting(shown.silent_s).text);
  if (!shown.frame.camera_fault.empty()) throw Error(shown.frame.camera_fault);
  if (!has_outputs(shown.frame, kPlainOutputs | (shown.metric() ? kMetricOutputs : 0))) {
    return plain(kNoContent, "");
  }
  if (held_.size() == kMostHeld) held_.erase(held_.begin());
  held_[++holds_].shown = std::move(shown);
  return plain(kOk, std::to_string(holds_));
}

Response View::state(const Request& request) {
  const Held* const held = held_for(request);
  Shown shown = watch(held ? 0 : outputs_for(picture_in(request)));
  if (held) {
    const Options in_force = shown.frame.options;  // The controls are never paused.
    shown.frame = held->shown.frame;
    shown.frame.options = in_force;
    shown.serial = held->shown.serial;
    shown.silent_s = 0;
  }
  return {kOk, "application/json",
          state_json(shown, place_in(request, "x"), place_in(request, "y"), pictures_.encoded())};
}

Response View::picture(const Request& request, Picture picture, const char* type) {
  Held* const held = held_for(request);
  const Shown shown = held ? held->shown : watch(outputs_for(picture));
  if ((outputs_for(picture) & kMetricOutputs) != 0) require_metric(shown, "this view");
  const std::string& bytes =
      (held ? held->pictures : pictures_).bytes(picture, shown.frame, shown.serial);
  return {bytes.empty() ? kNoContent : kOk, type, bytes};
}

Response View::change(const std::string& name, const std::string& value) {
  const OptionRow& row = option_row(name);
  if (!has_control(row)) return plain(kForbidden, name + " can be given only at the start");
  const Shown shown = watch(0);
  if (shown.serial == 0) throw Error("settings can be changed once the first pair has come");
  Options wanted = shown.options;
  row.set(wanted, text::trimmed(value));
  if (wanted.show_scan && !shown.options.show_scan) require_metric(shown, name);
  const Options options = apply_(row, row.get(wanted));
  show(options);
  return plain(kOk, row.get(options));
}

Response View::answer(const Request& request) {
  const std::string route = request.method + " " + request.path, setting = "PUT /settings/";
  if (route == "GET /") return {kOk, "text/html; charset=utf-8", kPage};
  if (route == "GET /controls") return {kOk, "application/json", controls_json()};
  if (route == "GET /state") return state(request);
  if (route == "GET /picture.jpg" && picture_in(request) <= Picture::Pair) {
    return picture(request, picture_in(request), "image/jpeg");
  }
  if (route == "GET /cloud") return picture(request, Picture::Cloud, "application/octet-stream");
  if (route == "GET /scan") return picture(request, Picture::Scan, "application/json");
  if (route == "PUT /held") return hold();
  if (route == "DELETE /held") {
    held_.erase(held_number_in(request));
    return plain(kOk, "");
  }
  if (route == "GET /snapshot.zip") {
    const Held* const held = held_for(request);
    if (!held) throw Error("a snapshot needs held=NUMBER, which PUT /held gives");
    return {kOk, "application/zip", encode_snapshot(held->shown.frame)};
  }
  if (route == "GET /settings.yaml") {
    return {kOk, "application/yaml", encode_settings(watch(0).options)};
  }
  if (text::starts_with(route, setting)) return change(route.substr(setting.size()), request.body);
  return plain(kNotFound, "There is no such page.");
}

}  // namespace web
}  // namespace cstereo
