cmake_minimum_required(VERSION 3.18)
if(POLICY CMP0174) # an empty argument after a keyword is meant
  cmake_policy(SET CMP0174 NEW)
endif()

if(CMAKE_SOURCE_DIR STREQUAL CMAKE_BINARY_DIR)
  message(FATAL_ERROR "An in-source build would overwrite CTestTestfile.cmake. "
                      "Remove CMakeCache.txt and CMakeFiles, then use: cmake -B build")
endif()

project(memslope VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "Finds memory that grows with every iteration of a loop")

set(top_level OFF)
if(CMAKE_SOURCE_DIR STREQUAL PROJECT_SOURCE_DIR)
  set(top_level ON)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Build type" FORCE)
  endif()
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  enable_testing()
endif()

option(MEMSLOPE_TESTS "Build memslope's own tests" ${top_level})
option(MEMSLOPE_REPRODUCERS "Build the reproducer suite" ${top_level})
option(MEMSLOPE_INSTALL "Give memslope install rules" ${top_level})
option(MEMSLOPE_SANITIZE "Also run the unit tests under AddressSanitizer and UBSan" ON)
option(MEMSLOPE_FUZZ "Of the tests, build only the libFuzzer targets (ci/fuzz sets this)" OFF)
option(MEMSLOPE_OPTIONAL "If a dependency is missing, give only the header and skip the tests" OFF)
option(MEMSLOPE_WERROR "Treat warnings as errors" OFF)

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
add_compile_options(-Wall -Wextra $<$<BOOL:${MEMSLOPE_WERROR}>:-Werror>)

list(APPEND CMAKE_MODULE_PATH "${PROJECT_SOURCE_DIR}/harness/cmake")

include(MemslopeDependencies)
set(memslope_MISSING "${missing}" CACHE INTERNAL "")
if(missing AND MEMSLOPE_OPTIONAL)
  message(STATUS "memslope is not built, and its tests are skipped: it needs ${missing}")
elseif(missing AND top_level)
  message(FATAL_ERROR "memslope needs ${missing}.")
elseif(missing)
  message(FATAL_ERROR "memslope needs ${missing}. "
                      "With -DMEMSLOPE_OPTIONAL=ON the project builds without it.")
endif()

add_subdirectory(harness)
if(MEMSLOPE_REPRODUCERS AND NOT missing)
  add_subdirectory(reproducers)
endif()
