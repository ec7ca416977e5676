target_sources(memslope_core PRIVATE
  arguments.c
  bundle.c
  cache.c
  case_flags.c
  doctor.c
  fit.c
  formats.c
  job.c
  measure_flags.c
  output.c
  report.c
  run.c
  run_source.c
  scan.c
  sweep.c)

add_executable(memslope main.c)
add_executable(memslope::command ALIAS memslope)
target_link_libraries(memslope PRIVATE memslope_core)
add_dependencies(memslope memslope_tracker memslope_repeater memslope_supervisor memslope_sample)
set_target_properties(memslope PROPERTIES
  EXPORT_NAME command
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
