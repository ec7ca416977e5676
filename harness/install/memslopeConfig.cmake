# find_package(memslope) gives the targets memslope::memslope (the header), memslope::command and,
# once Fortran is enabled, memslope::fortran; the function memslope_add_test; and
# memslope_BINDINGS_DIR, the folder of memslope.f90 and memslope.py.
if(CMAKE_VERSION VERSION_LESS 3.15)
  set(memslope_FOUND FALSE)
  set(memslope_NOT_FOUND_MESSAGE "memslope needs CMake 3.15 or later")
  return()
endif()

include("${CMAKE_CURRENT_LIST_DIR}/memslopeTargets.cmake")
get_target_property(memslope_BINDINGS_DIR memslope::memslope INTERFACE_INCLUDE_DIRECTORIES)
get_filename_component(memslope_BINDINGS_DIR "${memslope_BINDINGS_DIR}/../share/memslope" ABSOLUTE)

cmake_policy(PUSH)
cmake_policy(VERSION 3.15)
include("${CMAKE_CURRENT_LIST_DIR}/MemslopeAddTest.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/MemslopeFortran.cmake")
cmake_policy(POP)
