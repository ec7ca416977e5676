target_sources(memslope_core PRIVATE
  bisect.c
  cache.c
  case.c
  case_headers.c
  conda.c
  git.c
  git_build.c
  halving.c
  hunt.c
  hunt_json.c
  key.c
  makeup.c
  origin.c
  progress.c
  scan.c
  step.c)
