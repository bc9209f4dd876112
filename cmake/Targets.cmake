# The project's warnings for one of its own targets. Private headers are included by their path from
# the root, and the target links the static parts in every build, as only those hold private code.
function(cstereo_configure target)
  set(warnings -Wall -Wextra -Wpedantic -Wshadow)
  if(CSTEREO_WERROR)
    list(APPEND warnings -Werror)
  endif()
  foreach(flag ${warnings})
    target_compile_options(${target} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:${flag}>)
  endforeach()
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/lib/include)
  set_target_properties(${target} PROPERTIES CSTEREO_LINKS_STATIC ON)
endfunction()

# cstereo_add_library(io a.cpp b.cpp HEADERS io.h) makes the static library cstereo_io, to be linked
# as cstereo::io. One that has HEADERS, of lib/include/cstereo/, is a public part: it is installed
# with them, and gets a component, a pkg-config file and a shared form.
function(cstereo_add_library name)
  cmake_parse_arguments(PART "" "" HEADERS ${ARGN})
  set(target cstereo_${name})
  add_library(${target} STATIC ${PART_UNPARSED_ARGUMENTS})
  cstereo_configure(${target})
  set_target_properties(${target} PROPERTIES
    CXX_VISIBILITY_PRESET hidden CUDA_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)

  if(PART_HEADERS)
    target_include_directories(${target} INTERFACE ${PROJECT_SOURCE_DIR}/lib/include)
    target_compile_features(${target} INTERFACE cxx_std_11)
    set_property(GLOBAL APPEND PROPERTY CSTEREO_PARTS ${name})
    foreach(header ${PART_HEADERS})
      install(FILES ${PROJECT_SOURCE_DIR}/lib/include/cstereo/${header}
        DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/cstereo)
    endforeach()
    if(BUILD_SHARED_LIBS)
      # $<TARGET_PROPERTY> asks the target that is being linked.
      add_library(${target}_either INTERFACE)
      target_link_libraries(${target}_either INTERFACE
        $<IF:$<BOOL:$<TARGET_PROPERTY:CSTEREO_LINKS_STATIC>>,${target},${target}_shared>)
      set(target ${target}_either)
    endif()
  endif()
  add_library(cstereo::${name} ALIAS ${target})
endfunction()

# The targets that a part links as PUBLIC, because its headers need them.
function(cstereo_public_links part result)
  get_property(links TARGET cstereo_${part} PROPERTY INTERFACE_LINK_LIBRARIES)
  set(public "")
  foreach(item ${links})
    if(TARGET ${item})  # A PRIVATE one is wrapped in $<LINK_ONLY>.
      list(APPEND public ${item})
    endif()
  endforeach()
  set(${result} ${public} PARENT_SCOPE)
endfunction()
