cstereo_add_test(apps
  SOURCES
    command.cpp
    usage_test.cpp
)
add_dependencies(apps_test cstereo)
