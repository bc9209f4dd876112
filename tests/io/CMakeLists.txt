cstereo_add_test(files SOURCES files_test.cpp)
if(CSTEREO_CORE_ONLY)
  return()
endif()

cstereo_add_test(io
  SOURCES config_test.cpp image_file_test.cpp maps_and_pairs_test.cpp text_test.cpp
  LIBRARIES cstereo::config cstereo::io cstereo::text PNG::PNG TIFF::TIFF ${CSTEREO_OPENCV_CODECS}
)
