# scripts/fetch-tools adds this message to the wheels of ROS 2, which lack it.
cmake_minimum_required(VERSION 3.20)
project(tf2_msgs)
find_package(ament_cmake REQUIRED)
find_package(rosidl_core_generators REQUIRED)
find_package(geometry_msgs REQUIRED)

# The wheels name folders of the machine that built them.
foreach(package builtin_interfaces geometry_msgs std_msgs)
  set_property(TARGET ${package}::${package}__rosidl_generator_py PROPERTY INTERFACE_INCLUDE_DIRECTORIES)
endforeach()

rosidl_generate_interfaces(tf2_msgs msg/TFMessage.msg DEPENDENCIES geometry_msgs)
ament_package()
