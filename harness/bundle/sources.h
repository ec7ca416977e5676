#ifndef MEMSLOPE_BUNDLE_SOURCES_H
#define MEMSLOPE_BUNDLE_SOURCES_H

#include "bundle/contents.h"
#include "model/result.h"

/* Packs a source and its headers. Returns the name that the source got. */
const char *sources_pack(struct contents *contents, const struct result_source *source);

#endif
