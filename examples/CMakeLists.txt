# A project of its own, built against an installed cstereo:
#   cmake -S examples -B build-examples -DCMAKE_PREFIX_PATH=PREFIX && cmake --build build-examples
cmake_minimum_required(VERSION 3.10...3.25)
project(cstereo_examples LANGUAGES CXX)

find_package(cstereo 0.2 REQUIRED COMPONENTS core OPTIONAL_COMPONENTS io calibration capture)

if(cstereo_io_FOUND)
  add_executable(offline_pair offline_pair.cpp)
  target_link_libraries(offline_pair PRIVATE cstereo::io)

  add_executable(own_optimiser own_optimiser.cpp)
  target_link_libraries(own_optimiser PRIVATE cstereo::io)
endif()

if(cstereo_capture_FOUND)
  add_executable(live_camera live_camera.cpp)
  target_link_libraries(live_camera PRIVATE cstereo::capture)
endif()

if(cstereo_capture_FOUND AND cstereo_calibration_FOUND)
  add_executable(nearest_obstacle nearest_obstacle.cpp)
  target_link_libraries(nearest_obstacle PRIVATE cstereo::calibration cstereo::capture)
endif()

# Only this one has a kernel of its own. Using the GPU through cstereo needs no CUDA in your project.
include(CheckLanguage)
check_language(CUDA)
if(CMAKE_CUDA_COMPILER)
  enable_language(CUDA)
  add_executable(device_buffers device_buffers.cu)
  set_target_properties(device_buffers PROPERTIES CUDA_STANDARD 11)
  target_link_libraries(device_buffers PRIVATE cstereo::core)
else()
  message(STATUS "Leaving out device_buffers: no nvcc is on the path")
endif()
