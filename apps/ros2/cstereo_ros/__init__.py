"""A ROS 2 node round cstereo.Pipeline. docs/ros.md is its manual."""
