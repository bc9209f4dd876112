# The Python package, for the interpreter CSTEREO_PYTHON, laid out at <build>/python/cstereo.
# That interpreter is asked for the paths, as FindPython and pybind11's own CMake files need a newer
# CMake than a TX2 has.
execute_process(
  COMMAND ${CSTEREO_PYTHON} -c "import pybind11, sysconfig as s; print(pybind11.get_include(), \
s.get_config_var('INCLUDEPY'), s.get_config_var('EXT_SUFFIX'), sep=';', end='')"
  OUTPUT_VARIABLE answers RESULT_VARIABLE failure)
if(failure)
  message(FATAL_ERROR "CSTEREO_PYTHON is '${CSTEREO_PYTHON}', but must be a Python 3 with pybind11")
endif()
list(GET answers 0 pybind11_headers)
list(GET answers 1 python_headers)
list(GET answers 2 suffix)
if(NOT EXISTS ${python_headers}/Python.h)
  message(FATAL_ERROR "${python_headers} has no Python.h. On Debian or Ubuntu, install python3-dev.")
endif()

function(cstereo_add_python_module target name)
  add_library(${target} MODULE ${ARGN})
  cstereo_configure(${target})
  target_include_directories(${target} SYSTEM PRIVATE ${pybind11_headers} ${python_headers})
  target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-Os>)  # It only passes calls on.
  # A module keeps its CUDA runtime to itself, since the process may hold another.
  target_link_libraries(${target} PRIVATE cstereo::core -Wl,--exclude-libs,ALL)
  set_target_properties(${target} PROPERTIES
    PREFIX "" OUTPUT_NAME ${name} SUFFIX ${suffix} CXX_VISIBILITY_PRESET hidden
    LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/cstereo)
endfunction()

cstereo_add_python_module(cstereo_python _core src/device.cpp src/module.cpp)
target_compile_definitions(cstereo_python PRIVATE CSTEREO_VERSION="${PROJECT_VERSION}")
if(CSTEREO_HAS_CUDA)
  target_link_libraries(cstereo_python PRIVATE cstereo_cudart)
endif()

# What needs the system's libraries is a module of its own, so that the matcher loads without them.
if(NOT CSTEREO_CORE_ONLY)
  cstereo_add_python_module(cstereo_python_io _io src/io_module.cpp src/web_page.cpp)
  target_link_libraries(cstereo_python_io PRIVATE cstereo::calibration cstereo::capture
    cstereo::config cstereo::earlier_results cstereo::io cstereo::ros_image cstereo::view
    cstereo::web opencv_imgproc)
  add_dependencies(cstereo_python cstereo_python_io)
endif()

file(GLOB files RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} cstereo/*.py cstereo/*.pyi cstereo/py.typed)
foreach(file ${files})
  configure_file(${file} ${file} COPYONLY)
endforeach()
