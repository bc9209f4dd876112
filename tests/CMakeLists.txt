if(CMAKE_CXX_COMPILER_VERSION VERSION_LESS 5)
  set(CSTEREO_TESTS OFF CACHE BOOL "" FORCE)  # So that this folder still builds the rest.
  message(FATAL_ERROR "The tests need C++14 (gcc 5 or later), though cstereo itself does not.")
endif()
include(${PROJECT_SOURCE_DIR}/cmake/FindOrBuildGTest.cmake)

set(CSTEREO_TEST_DATA "${PROJECT_SOURCE_DIR}/../shared/data" CACHE PATH
  "Real pairs and calibration files; the tests that read them are skipped if it is missing")

# Tests are C++14, as GoogleTest needs. Their own code is not worth optimising much, least of all with
# the sanitizers' checks in it.
set(test_optimisation -O1)
if(CMAKE_CXX_FLAGS MATCHES "-fsanitize=address")
  set(test_optimisation -O0)
endif()
function(cstereo_configure_test target)
  cstereo_configure(${target})
  set_target_properties(${target} PROPERTIES CXX_STANDARD 14)
  target_compile_options(${target} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:${test_optimisation}>)
endfunction()

add_library(cstereo_test_common STATIC common/environment.cpp)
cstereo_configure_test(cstereo_test_common)
target_link_libraries(cstereo_test_common PUBLIC cstereo::core cstereo::base cstereo::files GTest::GTest)
target_compile_definitions(cstereo_test_common PRIVATE
  CSTEREO_TEST_DATA="${CSTEREO_TEST_DATA}" CSTEREO_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

# cstereo_add_test(io SOURCES a_test.cpp LIBRARIES cstereo::io) makes bin/io_test. Each of its cases
# is a CTest test, and a skipped case is reported as skipped.
include(GoogleTest)
function(cstereo_add_test name)
  cmake_parse_arguments(TEST "" "" "SOURCES;LIBRARIES" ${ARGN})
  add_executable(${name}_test ${TEST_SOURCES})
  cstereo_configure_test(${name}_test)
  target_link_libraries(${name}_test PRIVATE ${TEST_LIBRARIES} cstereo_test_common GTest::Main)
  gtest_discover_tests(${name}_test TEST_PREFIX ${name}. DISCOVERY_TIMEOUT 120
    PROPERTIES TIMEOUT 600)
endfunction()

add_subdirectory(core)
add_subdirectory(io)
if(NOT CMAKE_CROSSCOMPILING)
  add_subdirectory(setup)
endif()
if(NOT CSTEREO_CORE_ONLY)
  foreach(part view calibration capture data navigation stored apps cameras)
    add_subdirectory(${part})
  endforeach()
endif()
if(TARGET cstereo_web AND CSTEREO_MICROHTTPD_FOUND)
  add_subdirectory(web)
endif()
if(TARGET cstereo_ros)
  add_subdirectory(ros)
endif()
if(TARGET gstcstereo)
  add_subdirectory(gst)
endif()
