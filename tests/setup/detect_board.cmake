# cmake -DROOT=FOLDER -P detect_board.cmake: prints the board that FOLDER looks like, and its GPU.
cmake_minimum_required(VERSION 3.10)
include(${CMAKE_CURRENT_LIST_DIR}/../../cmake/Boards.cmake)
cstereo_detect_board(${ROOT} board)
if(NOT board STREQUAL "none")
  cstereo_describe_board(${board})
endif()
message("found ${board} ${board_arch}.")
