// cstereo_ros: a ROS 1 node that stands in for stereo_image_proc. The main thread receives and
// matches a pair while another publishes the last one's images and cloud.
// The node's parts are headers, because ROS's own take long to compile.
#include <ros/callback_queue.h>
#include <ros/ros.h>

#include "apps/ros/node/diagnostics.h"
#include "apps/ros/node/inputs.h"
#include "apps/ros/node/outputs.h"
#include "cstereo/io.h"
#include "lib/base/size_text.h"
#include "lib/base/worker.h"

namespace cstereo {
namespace robot {
namespace {

class StereoNode {
 public:
  explicit StereoNode(const Parameters& parameters)
      : rectified_(parameters.rectified),
        pipeline_(parameters.options, Pipeline::Mode::Live, read_mask),
        inputs_(parameters),
        audience_(
            [this](const ros::SingleSubscriberPublisher&) { inputs_.listen(audience_.present()); }),
        stereo_topics_(audience_, parameters.scan_frame_id) {
    if (parameters.rectified) return;
    cameras_.emplace_back(audience_, "left");
    cameras_.emplace_back(audience_, "right");
  }

  // A bad frame is reported and skipped. Only a fault of the GPU ends the node.
  void run() {
    CameraMessages left, right;
    while (ros::ok()) {
      ros::getGlobalCallbackQueue()->callAvailable(ros::WallDuration(0.1));
      diagnostics_.publish_if_due(audience_.present());
      if (!inputs_.take(left, right)) continue;
      try {
        process(left, right);
        last_problem_.clear();
      } catch (const CudaError&) {
        throw;
      } catch (const std::exception& error) {
        if (last_problem_ != error.what()) ROS_ERROR("skipping frames: %s", error.what());
        last_problem_ = error.what();
        diagnostics_.note_problem(last_problem_);
      }
    }
  }

 private:
  void process(const CameraMessages& left, const CameraMessages& right) {
    calibrate(left.camera(), right.camera());
    const Picture left_picture = picture_in(left), right_picture = picture_in(right);
    const auto time_ns = static_cast<std::int64_t>(left.image->header.stamp.toNSec());
    TimedPair pair(left_picture.input(), right_picture.input(), time_ns);
    pair.capture_time_ns = time_ns;
    const StereoTopics::Choice wanted = stereo_topics_.choose();
    const Frame frame = pipeline_.process(pair, wanted.outputs);
    for (const Notice& notice : frame.notices) ROS_WARN("%s", notice.text.c_str());
    std_msgs::Header header = left.image->header;
    if (!left.info->header.frame_id.empty()) header.frame_id = left.info->header.frame_id;

    // The scans go at once, since a robot waits for them and they are small.
    for (const StereoTopics::Topic* topic : wanted.scans) topic->send(header, frame);
    stereo_topics_.publish_fault(frame);
    publishing_.start([=] {
      for (const StereoTopics::Topic* topic : wanted.others) topic->send(header, frame);
      if (cameras_.empty()) return;
      const RectifyMaps* maps = frame.options.rectification.get();
      cameras_[0].publish(left.image->header, left_picture, maps ? &maps->left : nullptr);
      cameras_[1].publish(right.image->header, right_picture, maps ? &maps->right : nullptr);
    });
    diagnostics_.note_frame(frame, header.stamp);
  }

  void calibrate(const CameraInfo& left, const CameraInfo& right) {
    if (same(left, left_camera_) && same(right, right_camera_)) return;
    Notes notes;
    const Rig rig = rig_from(left, right, rectified_, notes);
    pipeline_.set_rig(rig);
    size_ = cv::Size(rig.width, rig.height);
    left_camera_ = left;
    right_camera_ = right;
    for (const std::string& note : notes) ROS_WARN("camera_info: %s", note.c_str());
  }

  Picture picture_in(const CameraMessages& messages) const {
    Picture picture = picture_of(messages.topic, *messages.image);
    if (picture.pixels.size() == size_) return picture;
    throw Error(messages.topic + " is " + size_text(picture.pixels.cols, picture.pixels.rows) +
                ", but its camera_info is for " + size_text(size_.width, size_.height));
  }

  bool rectified_;
  Pipeline pipeline_;
  Inputs inputs_;
  Audience audience_;
  StereoTopics stereo_topics_;
  Diagnostics diagnostics_;
  std::vector<CameraTopics> cameras_;  // None if another node rectifies.
  CameraInfo left_camera_ = CameraInfo(), right_camera_ = CameraInfo();
  cv::Size size_;
  std::string last_problem_;
  Worker publishing_;  // Last, so that it is the first to go.
};

}  // namespace
}  // namespace robot
}  // namespace cstereo

int main(int argc, char** argv) {
  try {
    ros::init(argc, argv, "stereo_image_proc");
    ros::start();  // Or the last handle would take the log with it, before an error is reported.
    cstereo::robot::StereoNode(cstereo::robot::read_parameters()).run();
    return 0;
  } catch (const std::exception& error) {
    ROS_FATAL("%s", error.what());
    return 1;
  }
}
