// The four topics that the node reads, and their pairing by time.
#pragma once

#include <message_filters/subscriber.h>
#include <message_filters/sync_policies/approximate_time.h>
#include <message_filters/sync_policies/exact_time.h>
#include <sensor_msgs/CameraInfo.h>
#include <sensor_msgs/Image.h>

#include <memory>
#include <tuple>

#include "apps/ros/node/parameters.h"
#include "cstereo/camera_info.h"

namespace cstereo {
namespace robot {

struct CameraMessages {
  std::string topic;
  sensor_msgs::ImageConstPtr image;
  sensor_msgs::CameraInfoConstPtr info;

  CameraInfo camera() const {
    const sensor_msgs::RegionOfInterest& roi = info->roi;
    const auto whole = [](std::uint32_t value) { return static_cast<int>(value); };
    return {whole(info->width),
            whole(info->height),
            whole(info->binning_x),
            whole(info->binning_y),
            Rect(whole(roi.x_offset), whole(roi.y_offset), whole(roi.width), whole(roi.height)),
            info->distortion_model,
            info->D,
            {info->K.begin(), info->K.end()},
            {info->R.begin(), info->R.end()},
            {info->P.begin(), info->P.end()},
            info->header.frame_id};
  }
};

inline bool same(const CameraInfo& a, const CameraInfo& b) {
  const auto fields = [](const CameraInfo& c) {
    return std::tie(c.width, c.height, c.binning_x, c.binning_y, c.roi.x, c.roi.y, c.roi.width,
                    c.roi.height, c.distortion_model, c.d, c.k, c.r, c.p, c.frame_id);
  };
  return fields(a) == fields(b);
}

/// Keeps only the newest pair, so a slow matcher adds no delay.
class Inputs {
 public:
  explicit Inputs(const Parameters& parameters)
      : image_name_(parameters.rectified ? "/image_rect" : "/image_raw"),
        queue_size_(parameters.queue_size),
        swap_(parameters.swap) {
    using sensor_msgs::Image;
    using Info = sensor_msgs::CameraInfo;
    if (parameters.approximate_sync) {
      pair_by<message_filters::sync_policies::ApproximateTime<Image, Info, Image, Info>>();
    } else {
      pair_by<message_filters::sync_policies::ExactTime<Image, Info, Image, Info>>();
    }
    left_.image.registerCallback(&Inputs::count_unpaired, this);
  }

  void listen(bool on) {
    if (on == listening_) return;
    listening_ = on;
    left_.listen(on, "left", swap_ ? "right" : "left", *this);
    right_.listen(on, "right", swap_ ? "left" : "right", *this);
  }

  /// False if no pair has come since the last call.
  bool take(CameraMessages& left, CameraMessages& right) {
    left = left_.newest;
    right = right_.newest;
    left_.newest.image.reset();
    return left.image != nullptr;
  }

 private:
  static constexpr int kUnpairedWarning = 30;

  struct Side {
    message_filters::Subscriber<sensor_msgs::Image> image;
    message_filters::Subscriber<sensor_msgs::CameraInfo> info;
    CameraMessages newest;

    void listen(bool on, const std::string& side, const std::string& image_side, Inputs& owner) {
      image.unsubscribe();
      info.unsubscribe();
      if (!on) return;
      const ros::TransportHints hints = ros::TransportHints().tcpNoDelay();
      newest.topic = image_side + owner.image_name_;
      image.subscribe(owner.handle_, newest.topic, owner.queue_size_, hints);
      info.subscribe(owner.handle_, side + "/camera_info", owner.queue_size_, hints);
    }
  };

  template <typename Policy>
  void pair_by() {
    const auto pairing = std::make_shared<message_filters::Synchronizer<Policy>>(
        Policy(queue_size_), left_.image, left_.info, right_.image, right_.info);
    pairing->registerCallback(&Inputs::keep, this);
    pairing_ = pairing;
  }

  void keep(const sensor_msgs::ImageConstPtr& left,
            const sensor_msgs::CameraInfoConstPtr& left_info,
            const sensor_msgs::ImageConstPtr& right,
            const sensor_msgs::CameraInfoConstPtr& right_info) {
    left_.newest.image = left;
    left_.newest.info = left_info;
    right_.newest.image = right;
    right_.newest.info = right_info;
    unpaired_ = 0;
  }

  void count_unpaired(const sensor_msgs::ImageConstPtr&) {
    if (++unpaired_ != kUnpairedWarning) return;
    ROS_WARN(
        "%lld left images came without a right image and both camera_infos of the same time; if "
        "all "
        "four are published but their stamps differ, set ~approximate_sync",
        unpaired_);
  }

  ros::NodeHandle handle_;
  std::string image_name_;
  int queue_size_;
  bool swap_;
  bool listening_ = false;
  long long unpaired_ = 0;
  Side left_, right_;
  std::shared_ptr<void> pairing_;
};

}  // namespace robot
}  // namespace cstereo
