# The folders are fixed, not GNUInstallDirs': the command finds the rest from where it lies itself,
# which is what lets a prefix move.
include(CMakePackageConfigHelpers)
set(package_dir lib/cmake/memslope)

# Libraries from a conda environment or a module are then found without LD_LIBRARY_PATH.
set_target_properties(memslope PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS memslope memslope_header EXPORT memslope RUNTIME DESTINATION bin)
install(DIRECTORY ${PROJECT_BINARY_DIR}/${MEMSLOPE_HELPER_DIR}/ DESTINATION ${MEMSLOPE_HELPER_DIR}
        FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE
                         WORLD_READ WORLD_EXECUTE)
install(FILES ../include/memslope.h DESTINATION include)
install(FILES ../bindings/memslope.f90 ../bindings/memslope.py DESTINATION share/memslope)
install(FILES ${PROJECT_SOURCE_DIR}/README.md DESTINATION share/doc/memslope OPTIONAL)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs ../examples DESTINATION share/doc/memslope
        PATTERN __pycache__ EXCLUDE)

# For ci/portable, which puts it in the command's place.
add_executable(memslope_front front.c)
target_link_libraries(memslope_front PRIVATE memslope_internal)
target_compile_definitions(memslope_front PRIVATE LEAST_GLIBC="${least_glibc}")

write_basic_package_version_file(memslopeConfigVersion.cmake
  COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)
install(EXPORT memslope NAMESPACE memslope:: FILE memslopeTargets.cmake DESTINATION ${package_dir})
install(FILES memslopeConfig.cmake ${CMAKE_CURRENT_BINARY_DIR}/memslopeConfigVersion.cmake
              ../cmake/MemslopeAddTest.cmake ../cmake/MemslopeFortran.cmake
              ../cmake/MemslopeSkip.cmake
        DESTINATION ${package_dir})

configure_file(memslope.pc.in memslope.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/memslope.pc DESTINATION lib/pkgconfig)

# Fills the template in from the command's --help, so that neither file repeats an option table.
function(install_from_help kind template name destination)
  set(output ${CMAKE_CURRENT_BINARY_DIR}/${name})
  add_custom_command(OUTPUT ${output}
    COMMAND sh from_help.sh $<TARGET_FILE:memslope> ${kind}.awk ${template} ${output}
    DEPENDS memslope from_help.sh ${kind}.awk ${template}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR} VERBATIM)
  add_custom_target(memslope_${kind} ALL DEPENDS ${output})
  # OPTIONAL, so that a build of the command alone can be installed.
  install(FILES ${output} DESTINATION ${destination} OPTIONAL)
endfunction()

if(NOT CMAKE_CROSSCOMPILING)
  install_from_help(manual memslope.1.in memslope.1 share/man/man1)
  install_from_help(completion memslope.bash.in memslope share/bash-completion/completions)
endif()

if(top_level)
  include(Packages.cmake)
endif()
