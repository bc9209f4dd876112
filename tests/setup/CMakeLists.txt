foreach(case detects_each_board leaves_jetpack_alone installs_what_a_release_needs
    builds_a_newer_cmake fetches_a_newer_googletest)
  add_test(NAME setup.${case} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/setup_test ${case} ${CMAKE_COMMAND})
endforeach()
