get_property(major GLOBAL PROPERTY MEMSLOPE_CUPTI_MAJOR)
if(NOT major)
  foreach(name driver_calls driver_calls_early profiled device_leak device_leak_static)
    test_program(${name} MISSING "no CUDA toolkit with CUPTI was found (set CUDAToolkit_ROOT)")
  endforeach()
  return()
endif()

# Stand-ins for the driver and for CUPTI, each in a folder of its own. No program has a run path to
# them: a test puts them on LD_LIBRARY_PATH, or runs the same program on a GPU.
function(stand_in name version)
  add_library(replay_${name} SHARED replay_${name}.c)
  target_link_libraries(replay_${name} PRIVATE memslope_cupti_headers ${CMAKE_DL_LIBS})
  target_compile_options(replay_${name} PRIVATE -fno-sanitize=all)
  target_link_options(replay_${name} PRIVATE -fno-sanitize=all)
  set_target_properties(replay_${name} PROPERTIES
    OUTPUT_NAME ${name} SOVERSION ${version} SKIP_BUILD_RPATH ON
    LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/${name})
endfunction()
stand_in(cuda 1)
set_target_properties(replay_cuda PROPERTIES VERSION 999.1.02)
stand_in(cupti ${major})
target_link_libraries(replay_cupti PRIVATE replay_cuda)

test_program(driver_calls driver_calls.c LIBRARIES replay_cuda memslope_cupti_headers)
set_target_properties(program_driver_calls PROPERTIES SKIP_BUILD_RPATH ON)
add_dependencies(program_driver_calls replay_cupti)

add_library(early_start SHARED early_start.c)
target_link_libraries(early_start PRIVATE replay_cuda memslope_cupti_headers)
target_compile_options(early_start PRIVATE -fno-sanitize=all)
target_link_options(early_start PRIVATE -fno-sanitize=all)
test_program(driver_calls_early driver_calls.c
             LIBRARIES -Wl,--no-as-needed early_start replay_cuda memslope_cupti_headers)
test_program(profiled profiled.c LIBRARIES replay_cupti replay_cuda memslope_cupti_headers)

find_package(CUDAToolkit QUIET)
set(reproducer ${PROJECT_SOURCE_DIR}/reproducers/cuda/device_leak.c)
test_program(device_leak ${reproducer} LIBRARIES CUDA::cudart)
test_program(device_leak_static ${reproducer} LIBRARIES CUDA::cudart_static)
