cstereo_add_library(view legend.cpp scan_view.cpp view.cpp HEADERS view.h)
target_include_directories(cstereo_view SYSTEM PUBLIC ${OpenCV_INCLUDE_DIRS})
target_link_libraries(cstereo_view PUBLIC cstereo::core opencv_core PRIVATE cstereo::paint opencv_imgproc)

cstereo_join_sources(cstereo_view)
