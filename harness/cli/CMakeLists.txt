target_sources(memslope_core PRIVATE
  arguments.c
  case_flags.c
  formats.c
  measure_flags.c
  output.c
  run_source.c
  commands/bundle.c
  commands/cache.c
  commands/doctor.c
  commands/fit.c
  commands/job.c
  commands/report.c
  commands/run.c
  commands/scan.c
  commands/sweep.c)

add_executable(memslope main.c)
add_executable(memslope::command ALIAS memslope)
target_link_libraries(memslope PRIVATE memslope_core)
add_dependencies(memslope memslope_tracker memslope_repeater memslope_supervisor memslope_sample)
set_target_properties(memslope PROPERTIES
  EXPORT_NAME command
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
