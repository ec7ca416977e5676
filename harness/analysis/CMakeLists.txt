target_sources(memslope_core PRIVATE
  series/curve.c series/judged.c series/pace.c series/rises.c series/surge.c series/teardown.c
  series/trend.c series/verdict.c
  series/climb.c series/course.c series/floors.c series/stages.c sites/recurring.c
  sites/caller.c sites/drains.c sites/one_time.c sites/site.c sites/split.c sites/stack_set.c
  sites/timeline.c
  holders/fates.c
  blame.c by_cause.c keepers.c)
