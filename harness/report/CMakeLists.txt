target_sources(memslope_core PRIVATE
  plot.c
  sentence.c
  site_sentence.c
  terminal.c
  text_baseline.c
  text_breakdown.c
  text_phases.c
  text_report.c
  text_sites.c)
