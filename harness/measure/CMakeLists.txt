target_sources(memslope_core PRIVATE
  causes.c free_lists.c measurement.c
  launch/attribution.c launch/collect.c launch/gates.c launch/launch.c launch/probes.c launch/rank.c
  launch/looks.c launch/resident.c launch/stall.c launch/ticks.c launch/watches.c launch/workers.c
  launch/clocked.c job/limits.c job/nodes.c job/totals.c result/job.c result/stages.c
  failure/diagnose.c failure/exhaustion.c failure/exits.c failure/no_ticks.c failure/old_glibc.c failure/passes.c
  search/count.c search/forecast.c search/omens.c search/policy.c search/search.c
  provenance/debug_packages.c
  provenance/installation.c provenance/library.c provenance/packages.c provenance/provenance.c
  provenance/settings.c
  result/breakdown.c result/frames.c result/probes.c result/ranks.c result/remarks.c result/result.c
  result/garbage.c result/holders.c result/peak.c result/resident.c result/sites.c result/so_far.c)

pkg_check_modules(LIBELF REQUIRED IMPORTED_TARGET GLOBAL libelf)
target_link_libraries(memslope_core PUBLIC PkgConfig::LIBELF)
