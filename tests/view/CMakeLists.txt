cstereo_add_test(view SOURCES view_test.cpp LIBRARIES cstereo::view)
