target_sources(memslope_core PRIVATE
  attribution.c
  collect.c
  diagnose.c
  forecast.c
  gates.c
  launch.c
  library.c
  measurement.c
  metric_json.c
  probes.c
  rank.c
  remarks.c
  result.c
  result_breakdown.c
  result_sites.c
  search.c
  site_json.c)
