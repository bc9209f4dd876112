// The topics that the node publishes. Each is computed only while someone subscribes to it.
#pragma once

#include <ros/node_handle.h>
#include <sensor_msgs/CameraInfo.h>
#include <sensor_msgs/Image.h>
#include <sensor_msgs/LaserScan.h>
#include <sensor_msgs/PointCloud2.h>
#include <std_msgs/String.h>
#include <stereo_msgs/DisparityImage.h>

#include "apps/ros/convert/messages.h"

namespace cstereo {
namespace robot {

/// Advertises topics, and knows whether any of them has a subscriber.
class Audience {
 public:
  /// `changed` is called from the callback queue, as subscribers come and go.
  explicit Audience(ros::SubscriberStatusCallback changed) : changed_(std::move(changed)) {}

  template <typename Message>
  ros::Publisher advertise(const std::string& topic) {
    all_.push_back(handle_.advertise<Message>(topic, 1, changed_, changed_));
    return all_.back();
  }

  static bool listens_to(const ros::Publisher& topic) { return topic.getNumSubscribers() > 0; }
  bool present() const { return std::any_of(all_.begin(), all_.end(), listens_to); }

 private:
  ros::NodeHandle handle_;
  ros::SubscriberStatusCallback changed_;
  std::vector<ros::Publisher> all_;
};

/// One camera's image as image_proc gives it: grey and colour, raw and rectified.
class CameraTopics {
 public:
  CameraTopics(Audience& audience, const std::string& side)
      : mono_(audience.advertise<sensor_msgs::Image>(side + "/image_mono")),
        colour_(audience.advertise<sensor_msgs::Image>(side + "/image_color")),
        rect_(audience.advertise<sensor_msgs::Image>(side + "/image_rect")),
        rect_colour_(audience.advertise<sensor_msgs::Image>(side + "/image_rect_color")) {}

  /// `map` is null if rectifying would change nothing.
  void publish(const std_msgs::Header& header, const Picture& raw, const Image<SourcePoint>* map) {
    const auto send = [&](const ros::Publisher& topic, bool grey, bool rectify) {
      if (!Audience::listens_to(topic)) return;
      const Picture picture = grey ? raw.grey() : raw;
      fill_image(image_, rectify && map != nullptr ? picture.rectified(*map) : picture);
      image_.header = header;
      topic.publish(image_);
    };
    send(mono_, true, false);
    send(colour_, false, false);
    send(rect_, true, true);
    send(rect_colour_, false, true);
  }

 private:
  ros::Publisher mono_, colour_, rect_, rect_colour_;
  sensor_msgs::Image image_;
};

/// The topics that are made of a Frame. Their messages are kept from frame to frame.
class StereoTopics {
 public:
  struct Topic {
    ros::Publisher publisher;
    unsigned needs;
    std::function<void(const std_msgs::Header&, const Frame&)> send;
  };

  /// Those that have subscribers, which come on another thread. So this decides for one frame.
  struct Choice {
    std::vector<const Topic*> scans, others;
    unsigned outputs = 0;
  };

  StereoTopics(Audience& audience, const std::string& scan_frame_id)
      : fault_(audience.advertise<std_msgs::String>("camera_fault")) {
    using sensor_msgs::Image;
    add_scan(audience, "scan", scan_frame_id, marking_ranges);
    add_scan(audience, "scan_clear", scan_frame_id, clearing_ranges);
    add<stereo_msgs::DisparityImage>(audience, "disparity", Frame::kDisparity,
                                     fill_disparity_and_baseline);
    add<sensor_msgs::PointCloud2>(audience, "points2", Frame::kPoints,
                                  [](sensor_msgs::PointCloud2& cloud, const Frame& frame) {
                                    fill_cloud(cloud, frame.points);
                                  });
    add<Image>(audience, "depth/image", Frame::kDepthM,
               [](Image& image, const Frame& frame) { fill_image(image, frame.depth_m, "32FC1"); });
    add<Image>(audience, "depth/image_raw", Frame::kDepthMm, [](Image& image, const Frame& frame) {
      fill_image(image, frame.depth_mm, "16UC1");
    });
    add<sensor_msgs::CameraInfo>(audience, "depth/camera_info", 0, describe_left_camera);
    add<Image>(audience, "confidence", Frame::kConfidence, [](Image& image, const Frame& frame) {
      fill_image(image, frame.confidence, "mono8");
    });
  }

  Choice choose() const {
    Choice choice;
    for (const Topic& topic : topics_) {
      if (!Audience::listens_to(topic.publisher)) continue;
      (topic.needs == Frame::kScan ? choice.scans : choice.others).push_back(&topic);
      choice.outputs |= topic.needs;
    }
    return choice;
  }

  void publish_fault(const Frame& frame) const {
    std_msgs::String fault;
    fault.data = frame.camera_fault;
    fault_.publish(fault);
  }

 private:
  template <typename Message>
  void add(Audience& audience, const char* name, unsigned needs,
           void (*fill)(Message&, const Frame&)) {
    const ros::Publisher publisher = audience.advertise<Message>(name);
    Message message;
    const auto send = [=](const std_msgs::Header& header, const Frame& frame) mutable {
      message.header = header;
      fill(message, frame);
      publisher.publish(message);
    };
    topics_.push_back({publisher, needs, send});
  }

  // At a camera's fault there is no message, and the silence stops a robot that watches its rate.
  void add_scan(Audience& audience, const char* name, const std::string& frame_id,
                std::vector<float> (*ranges_of)(const Scan&)) {
    const ros::Publisher publisher = audience.advertise<sensor_msgs::LaserScan>(name);
    const auto send = [=](const std_msgs::Header& header, const Frame& frame) {
      if (frame.scan.empty()) return;
      sensor_msgs::LaserScan message;
      message.header.stamp = header.stamp;
      message.header.frame_id = frame_id;
      fill_scan(message, frame.scan, ranges_of(frame.scan));
      publisher.publish(message);
    };
    topics_.push_back({publisher, Frame::kScan, send});
  }

  static void fill_disparity_and_baseline(stereo_msgs::DisparityImage& message,
                                          const Frame& frame) {
    fill_disparity(message, frame);
    message.T = static_cast<float>(frame.geometry.baseline_m);
    message.image.header = message.header;
  }

  // The rectified one, whose images the depth images are.
  static void describe_left_camera(sensor_msgs::CameraInfo& message, const Frame& frame) {
    const RectifiedGeometry& g = frame.depth_geometry;
    message.width = g.width;
    message.height = g.height;
    message.distortion_model = "plumb_bob";
    message.D.assign(5, 0);
    message.K = {{g.focal_px, 0, g.left_cx_px, 0, g.focal_y_px, g.cy_px, 0, 0, 1}};
    message.R = {{1, 0, 0, 0, 1, 0, 0, 0, 1}};
    message.P = {{g.focal_px, 0, g.left_cx_px, 0, 0, g.focal_y_px, g.cy_px, 0, 0, 0, 1, 0}};
  }

  std::vector<Topic> topics_;
  ros::Publisher fault_;
};

}  // namespace robot
}  // namespace cstereo
