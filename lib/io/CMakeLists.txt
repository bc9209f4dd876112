# Paths, and files that are written whole or not at all.
cstereo_add_library(files files.cpp pending_file.cpp)
target_link_libraries(cstereo_files PUBLIC cstereo::core PRIVATE Threads::Threads)
if(CSTEREO_CORE_ONLY)
  return()
endif()

# Reading the text files that people write and save.
cstereo_add_library(text text.cpp yaml.cpp)
target_link_libraries(cstereo_text PUBLIC cstereo::files PkgConfig::CSTEREO_YAML PkgConfig::CSTEREO_GLIB)
if(CSTEREO_YAML_VERSION VERSION_LESS 0.5.2)
  target_compile_definitions(cstereo_text PRIVATE CSTEREO_YAML_WITHOUT_STYLES)
endif()
if(CSTEREO_YAML_VERSION VERSION_LESS 0.5.3)
  target_compile_definitions(cstereo_text PRIVATE CSTEREO_YAML_WITHOUT_MARKS)
endif()

cstereo_add_library(config config.cpp HEADERS config.h)
target_link_libraries(cstereo_config PUBLIC cstereo::core PRIVATE cstereo::text)

cstereo_add_library(io
  codecs/bmp.cpp
  codecs/deflate.cpp
  codecs/jpeg.cpp
  codecs/netpbm.cpp
  codecs/png.cpp
  codecs/png_writer.cpp
  codecs/tiff.cpp
  codecs/webp.cpp
  data_set.cpp
  data_set_player.cpp
  data_set_times.cpp
  decode.cpp
  depth_file.cpp
  disparity_file.cpp
  image_file.cpp
  mask_file.cpp
  pairs.cpp
  volume_file.cpp
  HEADERS data_set.h io.h
)
target_include_directories(cstereo_io SYSTEM PUBLIC ${OpenCV_INCLUDE_DIRS} PRIVATE ${JPEG_INCLUDE_DIR})
target_link_libraries(cstereo_io
  PUBLIC cstereo::core opencv_core
  PRIVATE cstereo::files opencv_imgproc PNG::PNG TIFF::TIFF ${JPEG_LIBRARIES} PkgConfig::CSTEREO_WEBP
    ZLIB::ZLIB Threads::Threads
)

# For the command and the Python package.
cstereo_add_library(earlier_results earlier_results.cpp)
target_link_libraries(cstereo_earlier_results PRIVATE cstereo::files cstereo::io)

# It reads and writes PNG files faster. Recent systems have it, as libtiff's package needs it.
find_path(CSTEREO_DEFLATE_INCLUDE_DIR libdeflate.h)
find_library(CSTEREO_DEFLATE_LIBRARY deflate)
if(CSTEREO_DEFLATE_INCLUDE_DIR AND CSTEREO_DEFLATE_LIBRARY)
  target_compile_definitions(cstereo_io PRIVATE CSTEREO_HAS_LIBDEFLATE)
  target_include_directories(cstereo_io SYSTEM PRIVATE ${CSTEREO_DEFLATE_INCLUDE_DIR})
  target_link_libraries(cstereo_io PRIVATE ${CSTEREO_DEFLATE_LIBRARY})
endif()

if(CSTEREO_ROS OR CSTEREO_PYTHON)
  # The pixels of ROS's images, for the ROS 1 node and the Python package. It needs no ROS.
  cstereo_add_library(ros_image ros_image.cpp)
  target_include_directories(cstereo_ros_image SYSTEM PUBLIC ${OpenCV_INCLUDE_DIRS})
  target_link_libraries(cstereo_ros_image PUBLIC cstereo::core opencv_core PRIVATE opencv_imgproc)
endif()

cstereo_join_sources(cstereo_io cstereo_text)
