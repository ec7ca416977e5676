# Written by hand, so that plain `ctest` works in a fresh checkout: it builds, then runs the build's
# tests. CTest reads this file from its own folder.
execute_process(COMMAND ci/build RESULT_VARIABLE status)
if(NOT status EQUAL 0)
  message(FATAL_ERROR "The build failed, so no test was run")
endif()

if("$ENV{MEMSLOPE_BUILD_DIR}" STREQUAL "")
  subdirs(build)
else()
  subdirs("$ENV{MEMSLOPE_BUILD_DIR}")
endif()
