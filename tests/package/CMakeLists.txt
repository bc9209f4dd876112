# A user's project, for scripts/check-packages, which adds the README's program as main.cpp.
# It enables no CUDA and sets no build type.
cmake_minimum_required(VERSION 3.14)
project(robot LANGUAGES CXX)

if(GIT_URL)
  include(FetchContent)
  FetchContent_Declare(cstereo GIT_REPOSITORY ${GIT_URL} GIT_TAG ${GIT_COMMIT})
  set(ours BUILD_SHARED_LIBS CMAKE_BUILD_TYPE CMAKE_CXX_FLAGS CMAKE_CXX_STANDARD
    CMAKE_EXPORT_COMPILE_COMMANDS CMAKE_RUNTIME_OUTPUT_DIRECTORY CPACK_GENERATOR
    CUDA_USE_STATIC_CUDA_RUNTIME GSTREAMER_FOUND YAML_FOUND)
  foreach(name ${ours})
    set(earlier_${name} "${${name}}")
  endforeach()
  FetchContent_MakeAvailable(cstereo)
  foreach(name ${ours})
    if(NOT "${${name}}" STREQUAL "${earlier_${name}}")
      message(FATAL_ERROR "cstereo changed ${name} in its parent")
    endif()
  endforeach()
else()
  # The least version that it needs: a later one must do.
  find_package(cstereo 0.1 REQUIRED COMPONENTS ${PARTS})
endif()

add_executable(robot main.cpp)
list(TRANSFORM PARTS PREPEND cstereo::)
target_link_libraries(robot PRIVATE ${PARTS})
install(TARGETS robot)
