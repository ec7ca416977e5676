/* The probes, from the command's side. */
#ifndef MEMSLOPE_MEASURE_PROBES_H
#define MEMSLOPE_MEASURE_PROBES_H

/* SETTING_PROBES=..., for every probe that was built. The caller frees it. */
char *probes_setting(void);

#endif
