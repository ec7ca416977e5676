target_sources(memslope_core PRIVATE
  chart/bars.c
  chart/canvas.c
  chart/flame.c
  chart/series.c
  chart/timeline.c
  data/csv.c
  data/ctest.c
  data/folded.c
  data/junit.c
  document.c
  escape.c
  html_report.c
  lookup.c
  many.c
  markdown_report.c
  render/html.c
  render/markdown.c
  render/plot.c
  render/status_line.c
  render/terminal.c
  sections/baseline.c
  sections/boundaries.c
  sections/causes.c
  sections/costs.c
  sections/job.c
  sections/metrics.c
  sections/peak.c
  sections/phases.c
  sections/platform.c
  sections/ranks.c
  sections/sections.c
  sections/sites.c
  sections/versions.c
  stacks.c
  summary.c
  text_report.c
  words/blame.c words/holders.c
  words/causes.c
  words/job.c
  words/progress.c
  words/sites.c
  words/verdict.c)

include(MemslopeEmbed)
memslope_embed(chart_css chart/chart.css)
memslope_embed(page_css render/page.css)
