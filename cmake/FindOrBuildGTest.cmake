# Defines GTest::GTest and GTest::Main. The tests need GoogleTest 1.10 or later. Where none is built
# for the target, as in a cross build, its sources are compiled here.
set(CSTEREO_GTEST_SOURCE "" CACHE PATH "Build GoogleTest from this folder, which holds src/gtest-all.cc")

set(gtest_source ${CSTEREO_GTEST_SOURCE})
if(NOT gtest_source)
  find_package(GTest QUIET)
  if(GTEST_FOUND)
    return()
  endif()
  set(gtest_source /usr/src/googletest/googletest)
endif()
if(NOT EXISTS ${gtest_source}/src/gtest-all.cc)
  message(FATAL_ERROR "GoogleTest is neither installed nor in ${gtest_source}. Run "
    "'scripts/install-packages test', or set CSTEREO_GTEST_SOURCE.")
endif()

add_library(cstereo_gtest STATIC ${gtest_source}/src/gtest-all.cc)
add_library(cstereo_gtest_main STATIC ${gtest_source}/src/gtest_main.cc)
set_target_properties(cstereo_gtest cstereo_gtest_main PROPERTIES CXX_STANDARD 14)
target_compile_options(cstereo_gtest PRIVATE -O0)
target_include_directories(cstereo_gtest SYSTEM PUBLIC ${gtest_source}/include PRIVATE ${gtest_source})
target_link_libraries(cstereo_gtest PUBLIC Threads::Threads)
target_link_libraries(cstereo_gtest_main PUBLIC cstereo_gtest)
add_library(GTest::GTest ALIAS cstereo_gtest)
add_library(GTest::Main ALIAS cstereo_gtest_main)
