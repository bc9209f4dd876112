cstereo_add_test(data SOURCES sample_test.cpp LIBRARIES cstereo::renderer cstereo::io)
