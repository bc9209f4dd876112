find_package(PNG REQUIRED)
find_package(JPEG REQUIRED)
find_package(TIFF REQUIRED)

cstereo_add_library(io
  src/bmp.cpp
  src/decode.cpp
  src/disparity_file.cpp
  src/image_file.cpp
  src/jpeg.cpp
  src/netpbm.cpp
  src/pairs.cpp
  src/png.cpp
  src/tiff.cpp
)
if(TARGET opencv_imgcodecs)
  set(codecs opencv_imgcodecs)
else()
  set(codecs opencv_highgui)  # OpenCV 2.4
endif()
target_include_directories(cstereo_io SYSTEM PUBLIC ${OpenCV_INCLUDE_DIRS} PRIVATE ${JPEG_INCLUDE_DIR})
target_link_libraries(cstereo_io
  PUBLIC cstereo::core opencv_core
  PRIVATE cstereo::support opencv_imgproc ${codecs} PNG::PNG TIFF::TIFF ${JPEG_LIBRARIES}
)
