target_sources(memslope_core PRIVATE
  attribution.c
  blame.c
  collect.c
  count.c
  diagnose.c
  exhaustion.c
  exits.c
  forecast.c
  gates.c
  launch.c
  library.c
  library_settings.c
  measurement.c
  metric_json.c
  probes.c
  provenance.c
  provenance_library.c
  rank.c
  remarks.c
  result.c
  result_breakdown.c
  result_ranks.c
  result_sites.c
  search.c
  site_json.c
  stall.c
  ticks.c
  ticks_hint.c
  watches.c)

pkg_check_modules(LIBELF REQUIRED IMPORTED_TARGET GLOBAL libelf)
target_link_libraries(memslope_core PUBLIC PkgConfig::LIBELF)
