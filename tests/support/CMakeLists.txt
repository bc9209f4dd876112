cstereo_add_test(support SOURCES files_test.cpp)
