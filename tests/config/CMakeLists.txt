cstereo_add_test(config SOURCES config_test.cpp LIBRARIES cstereo::config)
