cstereo_add_test(text SOURCES text_test.cpp LIBRARIES cstereo::text)
