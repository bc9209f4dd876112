cstereo_add_test(data SOURCES accuracy_test.cpp sample_test.cpp LIBRARIES cstereo::renderer cstereo::io)
