add_library(cstereo_test_rigs STATIC rigs.cpp)
cstereo_configure_test(cstereo_test_rigs)
target_link_libraries(cstereo_test_rigs
  PUBLIC cstereo::calibration cstereo::io cstereo_test_common opencv_calib3d)

cstereo_add_test(calibration
  SOURCES cases_test.cpp chessboard_test.cpp fit_test.cpp formats_test.cpp named_arrays_test.cpp
    patterns_test.cpp rectify_test.cpp sample_files.cpp whole_chain_test.cpp
  LIBRARIES cstereo_test_rigs opencv_imgproc opencv_video cstereo::text
    ${CSTEREO_OPENCV_MARKERS}
)
