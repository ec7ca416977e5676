target_sources(memslope_core PRIVATE
  blame_sentence.c
  plot.c
  query.c
  sentence.c
  site_sentence.c
  terminal.c
  text_baseline.c
  text_breakdown.c
  text_phases.c
  text_ranks.c
  text_report.c
  text_sites.c
  text_versions.c)

# Reports that are drawn from result files.
target_sources(memslope_core PRIVATE
  chart/bars.c
  chart/canvas.c
  chart/flame.c
  chart/series.c
  data/csv.c
  data/ctest.c
  data/folded.c
  escape.c
  page/document.c
  page/html.c
  page/markdown.c
  page/platform.c
  page/sections.c
  page/summary.c
  page/transcript.c
  reader.c
  result_shape.c
  shape.c
  stacks.c)

include(MemslopeEmbed)
memslope_embed(chart_css chart/chart.css)
memslope_embed(page_css page/page.css)
