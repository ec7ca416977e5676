find_package(CUDAToolkit 12 QUIET)
if(CUDAToolkit_FOUND)
  set(places ${CUDAToolkit_INCLUDE_DIRS} ${CUDAToolkit_LIBRARY_DIR}
             ${CUDAToolkit_BIN_DIR}/../extras/CUPTI)
  find_path(MEMSLOPE_CUPTI_INCLUDE_DIR cupti.h HINTS ${places} PATH_SUFFIXES include)
  find_library(MEMSLOPE_CUPTI_LIBRARY cupti HINTS ${places} PATH_SUFFIXES lib64 lib)
endif()
if(NOT CUDAToolkit_FOUND OR NOT MEMSLOPE_CUPTI_INCLUDE_DIR OR NOT MEMSLOPE_CUPTI_LIBRARY)
  message(STATUS "No CUDA toolkit 12 or later with CUPTI (CUDAToolkit_ROOT): no `device` metric")
  return()
endif()

# Headers only. CUPTI is large, so it is loaded only into a process that starts the driver.
add_library(memslope_cupti_headers INTERFACE)
target_include_directories(memslope_cupti_headers SYSTEM INTERFACE
  ${CUDAToolkit_INCLUDE_DIRS} ${MEMSLOPE_CUPTI_INCLUDE_DIR})
set_property(GLOBAL PROPERTY MEMSLOPE_CUPTI_MAJOR ${CUDAToolkit_VERSION_MAJOR})

get_filename_component(folder ${MEMSLOPE_CUPTI_LIBRARY} DIRECTORY)
memslope_add_probe(cuda array_size.c attach.c callbacks.c driver.c holdings.c)
target_link_libraries(memslope_probe_cuda PRIVATE memslope_cupti_headers)
target_compile_definitions(memslope_probe_cuda PRIVATE CUPTI_FOLDER="${folder}")
