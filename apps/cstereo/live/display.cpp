#include "apps/cstereo/live/display.h"

#include <algorithm>
#include <cctype>
#include <opencv2/imgproc/imgproc.hpp>

#include "apps/cstereo/common/command_line.h"
#include "apps/cstereo/live/saving.h"
#include "cstereo/opencv.h"
#include "lib/view/distance_text.h"

namespace cstereo {
namespace app {
namespace live {
namespace {

constexpr double kMessageS = 3, kRedrawS = 0.25, kStatusS = 1;
constexpr int kDisparityStep = 16;

std::string silence_of(const SourceState& source) {
  return "no new frame for " + std::to_string(static_cast<long>(source.silent_s)) + " s";
}

Preset after(Preset preset) {
  if (preset == Preset::Fast) return Preset::Balanced;
  return preset == Preset::Balanced ? Preset::Accurate : Preset::Fast;
}

View after(View view) {
  if (view == View::Overlay) return View::Map;
  return view == View::Map ? View::Pair : View::Overlay;
}

}  // namespace

Display::Display(Parts parts, Matching& matching)
    : parts_(std::move(parts)),
      matching_(matching),
      keys_(make_keys()),
      statistics_(parts_.two_sources),
      printed_time_(Clock::now()) {}

std::vector<Display::Key> Display::make_keys() {
  const auto toggle = [this](bool Options::*field) {
    return [this, field](char) { change([field](Options& o) { o.*field = !(o.*field); }); };
  };
  const auto fade = [this](char letter) {
    double& opacity = parts_.screen.opacity;
    opacity = std::min(std::max(opacity + (letter == '[' ? -0.1 : 0.1), 0.0), 1.0);
    say("opacity " + std::to_string(cvRound(100 * opacity)) + " %");
  };
  const auto widen = [this](char letter) {
    const int step = letter == '-' ? -kDisparityStep : kDisparityStep;
    const int shown = shown_->frame.options.disparities;
    change([=](Options& options) {
      const int now = options.disparities == kAutoDisparities ? shown : options.disparities;
      if (now + step <= 0) throw OptionError("there can be no fewer disparities");
      options.disparities = now + step;
    });
  };
  return {
      {"v", "v", "view: overlay, map, pair",
       [this](char) { parts_.screen.view = after(parts_.screen.view); }},
      {"[]", "[ ]", "opacity", fade},
      {"r", "r", "refit the colours", [this](char) { parts_.screen.refit(shown_->frame); }},
      {"-+=", "- +", "disparities", widen},
      {"p", "p", "preset",
       [this](char) { change([](Options& o) { o.preset = after(o.preset); }); }},
      {"f", "f", "fill holes", toggle(&Options::fill_holes)},
      {"t", "t", "temporal filter", toggle(&Options::temporal)},
      {"c", "c", "left-right check", toggle(&Options::left_right_check)},
      {" ", "space", "pause", [this](char) { toggle_pause(); }},
      {"s", "s", "save a snapshot", [this](char) { snapshot(); }},
      {"h?", "h", "this help", [this](char) { helping_ = !helping_; }},
      {{'q', Window::kEscape}, "q, Esc", "quit", [this](char) { matching_.stop(); }},
  };
}

void Display::change(const Matching::Change& edit) {
  changes_.push_back(matching_.change_options(edit));
}

void Display::say_answers() {
  while (!changes_.empty() &&
         changes_.front().wait_for(std::chrono::seconds(0)) == std::future_status::ready) {
    try {
      say(display::settings_of(changes_.front().get()));
    } catch (const std::exception& error) {
      say(error.what());
    }
    changes_.pop_front();
  }
}

void Display::toggle_pause() {
  paused_ = !paused_;
  matching_.set_paused(paused_);
  if (!paused_) statistics_.skip_pause();
  report(paused_ ? "paused" : "resumed");
}

void Display::snapshot() {
  const Captions shown = captions(matching_.source());
  if (shown.stale) return say("nothing is saved: " + shown.banner);
  try {
    const cv::Mat& picture = parts_.screen.draw(shown_->frame, shown);
    say("saved " + save_snapshot(parts_.snapshot_folder, shown_->frame, picture) + "-*");
  } catch (const Error& error) {
    say(error.what());
  }
}

void Display::say(const std::string& message) {
  message_ = message;
  message_time_ = Clock::now();
  report(message);
}

// Whether the picture must be drawn again.
bool Display::take_input() {
  const int typed = parts_.window->poll();
  const bool moved = parts_.screen.pointer != parts_.window->pointer();
  parts_.screen.pointer = parts_.window->pointer();
  say_answers();
  if (typed == Window::kNoKey) return moved;
  const char letter = static_cast<char>(std::tolower(typed));
  for (const Key& key : keys_) {
    if (key.letters.find(letter) != std::string::npos) key.press(letter);
  }
  return true;
}

Captions Display::captions(const SourceState& source) const {
  Captions captions;
  captions.stale = source.silent_s > 0 && !paused_;
  captions.statistics = captions.stale ? "waiting" : statistics_.recent(source.counts);
  captions.banner = paused_          ? "paused"
                    : captions.stale ? silence_of(source)
                                     : shown_->frame.camera_fault;
  if (seconds(Clock::now() - message_time_) < kMessageS) captions.message = message_;
  captions.has_keys = parts_.window != nullptr;
  if (!helping_) return captions;
  for (const Key& key : keys_) captions.help.emplace_back(key.name, key.help);
  return captions;
}

// While a camera is silent, its viewer is sent the picture that says so.
void Display::write_video(const SourceState& source, bool is_new) {
  if (!is_new && !(source.live && source.silent_s > 0)) return;
  const cv::Mat& picture = parts_.screen.picture();
  if (video_size_.area() == 0) {
    video_size_ = picture.size();
    parts_.video->set_frame_rate(source.frame_rate);
  }
  const bool resized = picture.size() != video_size_;
  if (resized) cv::resize(picture, video_frame_, video_size_);
  const double age_s = is_new ? 0 : seconds(Clock::now() - shown_->pair.arrival);
  parts_.video->write(input_of(resized ? video_frame_ : picture),
                      shown_->pair.time_ns + static_cast<std::int64_t>(1e9 * age_s));
}

void Display::show_in_browser(const SourceState& source, bool is_new) {
  parts_.browser->show(is_new ? &shown_->frame : nullptr,
                       source.silent_s > 0 ? "" : statistics_.recent(source.counts),
                       source.silent_s);
  matching_.ask_for(parts_.browser->outputs());
  if (is_new) parts_.screen.opacity = shown_->frame.options.opacity;
}

void Display::print_status(const SourceState& source) const {
  if (source.silent_s > 0) return report(silence_of(source));
  if (!shown_) return;
  report("pair " + std::to_string(statistics_.pairs()) + ": " + statistics_.recent(source.counts) +
         ", " + display::density_of(shown_->frame) + ", centre " +
         view::distance_at(shown_->frame, shown_->frame.geometry.width / 2,
                           shown_->frame.geometry.height / 2));
}

std::unique_ptr<Result> Display::step(std::unique_ptr<Result> result) {
  bool redraw = result != nullptr;
  const bool is_new = result && !result->repeat;
  if (result) shown_.swap(result);
  if (is_new) statistics_.add(shown_->pair, shown_->finished);

  const SourceState source = matching_.source();
  const Clock::time_point now = Clock::now();
  if (parts_.browser) show_in_browser(source, is_new);
  if ((parts_.prints_status || !shown_) && seconds(now - printed_time_) >= kStatusS) {
    printed_time_ = now;
    print_status(source);
  }
  if (!shown_ || (!parts_.window && !parts_.video)) return result;

  if (redraw) parts_.screen.follow(shown_->frame);
  if (parts_.window && take_input()) redraw = true;
  if (!redraw && seconds(now - drawn_time_) < kRedrawS) return result;
  drawn_time_ = now;
  matching_.ask_for_overlay(parts_.screen.view != View::Pair,
                            parts_.screen.overlay_style(shown_->frame));
  parts_.screen.draw(shown_->frame, captions(source));
  if (parts_.video) write_video(source, is_new);
  if (parts_.window) parts_.window->show(parts_.screen.picture());
  return result;
}

}  // namespace live
}  // namespace app
}  // namespace cstereo
