<?xml version="1.0"?>
<package format="3">
  <name>cstereo_ros</name>
  <version>0.2.0</version>
  <description>A node that stands in for stereo_image_proc, and adds an obstacle scan.</description>
  <maintainer email="nobody@example.invalid">The cstereo project</maintainer>
  <license>MIT</license>

  <!-- It also needs the Python package cstereo, which pip installs. -->
  <exec_depend>diagnostic_msgs</exec_depend>
  <exec_depend>geometry_msgs</exec_depend>
  <exec_depend>launch</exec_depend>
  <exec_depend>launch_ros</exec_depend>
  <exec_depend>python3-numpy</exec_depend>
  <exec_depend>rcl_interfaces</exec_depend>
  <exec_depend>rclpy</exec_depend>
  <exec_depend>sensor_msgs</exec_depend>
  <exec_depend>std_msgs</exec_depend>
  <exec_depend>stereo_msgs</exec_depend>
  <exec_depend>tf2_msgs</exec_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
