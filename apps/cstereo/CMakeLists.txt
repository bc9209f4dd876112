add_subdirectory(bench)

# With CSTEREO_CORE_ONLY the command has just `bench` and `info`.
add_executable(cstereo
  bench/command.cpp
  common/command_line.cpp
  common/option_flags.cpp
  common/signals.cpp
  common/streams.cpp
  info/info.cpp
  main.cpp
)
cstereo_configure(cstereo)
install(TARGETS cstereo DESTINATION ${CMAKE_INSTALL_BINDIR})
target_compile_definitions(cstereo PRIVATE CSTEREO_VERSION="${PROJECT_VERSION}")
target_link_libraries(cstereo PRIVATE cstereo::base cstereo::bench cstereo::core cstereo::files)

if(CSTEREO_CORE_ONLY)
  target_compile_definitions(cstereo PRIVATE CSTEREO_CORE_ONLY)
  return()
endif()

# The picture and the figures of `live`, which the tests use too.
cstereo_add_library(screen live/screen.cpp live/statistics.cpp)
target_link_libraries(cstereo_screen
  PUBLIC cstereo::capture cstereo::paint cstereo::view PRIVATE opencv_imgproc)

target_sources(cstereo PRIVATE
  calibrate/board_preview.cpp
  calibrate/calibrate.cpp
  calibrate/camera.cpp
  calibrate/folders.cpp
  calibrate/output.cpp
  common/calibration_flags.cpp
  common/file_set.cpp
  common/frame_flags.cpp
  common/output_flags.cpp
  common/output_kinds.cpp
  common/source_flags.cpp
  common/times_file.cpp
  common/window.cpp
  doctor/doctor.cpp
  eval/eval.cpp
  eval/score.cpp
  live/corrected_rig.cpp
  live/display.cpp
  live/live.cpp
  live/matching.cpp
  live/saving.cpp
  match/batch.cpp
  match/fingerprint.cpp
  match/inputs.cpp
  match/jobs.cpp
  match/match.cpp
  match/pair_matcher.cpp
  match/tasks.cpp
  match/video.cpp
)
target_link_libraries(cstereo PRIVATE
  cstereo::calibration cstereo::capture cstereo::config cstereo::earlier_results cstereo::io
  cstereo::screen cstereo::web
  opencv_highgui opencv_imgproc Threads::Threads ${CMAKE_DL_LIBS})

cstereo_join_sources(cstereo cstereo_screen)
