target_sources(memslope_core PRIVATE
  cache/cache.c
  cache/key.c
  cache/results.c
  origin/conda.c
  origin/conda_channel.c
  origin/git.c
  origin/git_build.c
  origin/origin.c
  progress.c
  scan/bisect.c
  scan/candidate.c
  scan/configuration.c
  scan/halving.c
  scan/scan.c
  scan/scanner.c
  scan/summary.c)
