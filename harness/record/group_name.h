/* Folds the names of mappings and descriptors, so that those of one origin are equal. */
#ifndef MEMSLOPE_GROUP_NAME_H
#define MEMSLOPE_GROUP_NAME_H

#include "record/breakdown_format.h"

#define GROUP_ANONYMOUS "anonymous"
#define GROUP_BREAK     "sbrk"

struct group_name {
    char pattern[GROUP_NAME_SIZE]; /* with '*' for numbers and random parts */
    char exact[GROUP_NAME_SIZE];   /* the file's path, or for anything else the pattern again */
};

/* These take the kernel's name, and allocate nothing. A long path keeps its end. */
void group_name_of_mapping(const char *name, struct group_name *group);
void group_name_of_descriptor(const char *target, struct group_name *group);

/* Whether a name is one more of the group's, with a random part that happens to spell a word. */
bool group_name_resembles(const struct group_name *name, const struct group_name *group);

#endif
