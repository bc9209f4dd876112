# GStreamer's pipelines and video frames, which the element uses too.
cstereo_add_library(media bayer.cpp cuda_memory.cpp media_pipeline.cpp video_frame.cpp)
target_link_libraries(cstereo_media PUBLIC cstereo::core PkgConfig::CSTEREO_GSTREAMER
  PRIVATE ${CMAKE_DL_LIBS})

cstereo_add_library(capture
  camera_modes.cpp
  cameras.cpp
  capture.cpp
  decoders.cpp
  pair_queue.cpp
  receiver.cpp
  recording.cpp
  source.cpp
  supervisor.cpp
  timeline.cpp
  v4l2_device.cpp
  video_writer.cpp
  HEADERS cameras.h capture.h recorder.h video_writer.h
)
target_link_libraries(cstereo_capture
  PUBLIC cstereo::core
  PRIVATE cstereo::base cstereo::files cstereo::media Threads::Threads)

cstereo_join_sources(cstereo_capture cstereo_media)
