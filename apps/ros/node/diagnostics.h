// Says once a second, on /diagnostics, whether the depth can be trusted.
#pragma once

#include <diagnostic_msgs/DiagnosticArray.h>
#include <ros/ros.h>

#include <cmath>

#include "cstereo/verdict.h"
#include "lib/base/strings.h"

namespace cstereo {
namespace robot {

class Diagnostics {
 public:
  Diagnostics()
      : publisher_(handle_.advertise<diagnostic_msgs::DiagnosticArray>("/diagnostics", 10)) {}

  void note_problem(const std::string& problem) {
    heard_ = ros::WallTime::now();
    status_ = status_of({Level::Fault, problem});
  }

  void note_frame(const Frame& frame, const ros::Time& stamp) {
    heard_ = ros::WallTime::now();
    ++frames_;
    status_ = status_of(verdict_on(frame));
    add(status_, "latency_ms", text::fixed(1000 * (ros::Time::now().toSec() - stamp.toSec()), 1));
    add(status_, "left_camera", to_string(frame.left_camera));
    add(status_, "right_camera", to_string(frame.right_camera));
    if (frame.health && frame.health->evidence == Health::Evidence::Enough) {
      add(status_, "row_offset_px", text::fixed(frame.health->row_offset_px, 2));
    }
    if (!frame.ground.known()) return;
    add(status_, "camera_height_m", text::fixed(frame.ground.height_m, 3));
    add(status_, "camera_tilt_deg", text::fixed(frame.ground.tilt_rad * 180 / M_PI, 1));
    add(status_, "camera_roll_deg", text::fixed(frame.ground.roll_rad * 180 / M_PI, 1));
  }

  /// Call it often. No pair is expected unless the node is `listening` to the cameras.
  void publish_if_due(bool listening) {
    const ros::WallTime now = ros::WallTime::now();
    if (!listening) {
      heard_ = now;
      status_ = status_of(verdict_while_waiting());
    }
    const double period_s = (now - published_).toSec(), silent_s = (now - heard_).toSec();
    if (period_s >= 0 && period_s < kPeriodS) return;
    Status status = status_;
    if (silent_s > kSilenceS) status = status_of(verdict_while_waiting(silent_s));
    if (!listening) status = status_of({Level::Unchecked, "idle, as no output has a subscriber"});
    status.name = ros::this_node::getName() + ": depth";
    status.hardware_id = ros::this_node::getNamespace();
    add(status, "rate_hz", text::fixed(frames_ / period_s, 1));
    diagnostic_msgs::DiagnosticArray message;
    message.header.stamp = ros::Time::now();
    message.status = {status};
    publisher_.publish(message);
    published_ = now;
    frames_ = 0;
  }

 private:
  using Status = diagnostic_msgs::DiagnosticStatus;
  using Level = Verdict::Level;
  static constexpr double kPeriodS = 1, kSilenceS = 2;

  static Status status_of(const Verdict& verdict) {
    Status status;
    status.level = verdict.level == Level::Fault     ? Status::ERROR
                   : verdict.level == Level::Warning ? Status::WARN
                                                     : Status::OK;
    status.message = verdict.text;
    return status;
  }

  static void add(Status& status, const char* key, const std::string& value) {
    status.values.emplace_back();
    status.values.back().key = key;
    status.values.back().value = value;
  }

  ros::NodeHandle handle_;
  ros::Publisher publisher_;
  Status status_;
  ros::WallTime heard_ = ros::WallTime::now(), published_ = heard_;
  int frames_ = 0;
};

}  // namespace robot
}  // namespace cstereo
