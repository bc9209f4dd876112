cstereo_add_library(calibration
  board/adjust.cpp
  board/charuco.cpp
  board/collector.cpp
  board/corners.cpp
  board/find.cpp
  board/initial_estimate.cpp
  board/lens_choice.cpp
  board/pdf.cpp
  board/plain_chessboard.cpp
  board/solve.cpp
  board/trusted_angle.cpp
  calibration.cpp
  camera_info.cpp
  files/ambiguities.cpp
  files/cameras.cpp
  files/containers.cpp
  files/data_sets.cpp
  files/fields.cpp
  files/formats.cpp
  files/mat.cpp
  files/mat_guard.cpp
  files/named_arrays.cpp
  files/npy.cpp
  files/own_formats.cpp
  files/ros.cpp
  files/slam.cpp
  files/text_files.cpp
  files/vendors.cpp
  fit.cpp
  hints.cpp
  HEADERS calibration.h camera_info.h chessboard.h
)
target_include_directories(cstereo_calibration SYSTEM PRIVATE ${OpenCV_INCLUDE_DIRS} ${CSTEREO_MATIO_INCLUDE_DIR})
target_link_libraries(cstereo_calibration
  PUBLIC cstereo::core
  PRIVATE cstereo::geometry cstereo::text opencv_core opencv_imgproc opencv_calib3d
    PkgConfig::CSTEREO_ARCHIVE ZLIB::ZLIB ${CSTEREO_MATIO_LIBRARY} opencv_features2d ${CSTEREO_OPENCV_MARKERS}
    Threads::Threads)
if(CSTEREO_OPENCV_MARKERS)
  target_compile_definitions(cstereo_calibration PRIVATE CSTEREO_HAS_MARKERS)
endif()

cstereo_join_sources(cstereo_calibration)
