foreach(case detects_each_board leaves_jetpack_alone installs_opencv_until_it_links
    installs_what_a_release_needs builds_a_newer_cmake fetches_a_newer_googletest)
  add_test(NAME setup.${case} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/setup_test ${case} ${CMAKE_COMMAND})
endforeach()

get_property(parts GLOBAL PROPERTY CSTEREO_PARTS)
set(libraries "")
foreach(part ${parts} base files geometry kernels media paint text)
  if(TARGET cstereo_${part})
    list(APPEND libraries $<TARGET_FILE:cstereo_${part}>)
  endif()
endforeach()
add_test(NAME setup.libraries_are_quiet COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/libraries_are_quiet
  ${CMAKE_NM} $<TARGET_FILE:cstereo> ${libraries})
