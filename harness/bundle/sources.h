#ifndef MEMSLOPE_BUNDLE_SOURCES_H
#define MEMSLOPE_BUNDLE_SOURCES_H

#include "bundle/contents.h"

#include <jansson.h>

/* Packs a result's "source" and its headers. Returns the source's name, which `contents` owns. */
const char *sources_pack(struct contents *contents, const json_t *source);

#endif
