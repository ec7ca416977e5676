#include "tracker/runtime/maps.h"

#include "support/text.h"
#include "tracker/runtime/kernel.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sysmacros.h>

bool mapping_is_anonymous(const struct mapping *mapping)
{
    return !*mapping->name || text_starts_with(mapping->name, "[anon:") ||
           text_starts_with(mapping->name, "/anon_hugepage");
}

static const char *skip_field(const char *text)
{
    text += strcspn(text, " ");
    return text + strspn(text, " ");
}

/* start-end perms offset device inode name */
static bool parse_line(const char *line, struct mapping *mapping)
{
    char *rest;

    mapping->start = strtoul(line, &rest, 16);
    if (*rest != '-')
        return false;
    mapping->end = strtoul(rest + 1, &rest, 16);

    const char *permissions = skip_field(rest);
    if (strnlen(permissions, 4) < 4)
        return false;
    mapping->accessible = strncmp(permissions, "---", 3) != 0;
    mapping->writable = permissions[1] == 'w';
    mapping->shared = permissions[3] == 's';

    const unsigned major = (unsigned)strtoul(skip_field(skip_field(permissions)), &rest, 16);
    if (*rest != ':')
        return false;
    mapping->device = makedev(major, (unsigned)strtoul(rest + 1, &rest, 16));
    mapping->inode = strtoull(rest, &rest, 10);
    mapping->name = skip_field(rest);
    return true;
}

bool maps_visit(void (*visit)(const struct mapping *mapping, void *context), void *context)
{
    static char buffer[32768]; /* static, since the ticking thread's stack may be small */
    return maps_visit_using(buffer, sizeof buffer, visit, context);
}

bool maps_visit_using(char *buffer, size_t size,
                      void (*visit)(const struct mapping *mapping, void *context), void *context)
{
    int fd = kernel_open(PROC_SELF "maps", O_RDONLY);
    uintptr_t visited_to = 0;
    size_t held = 0;
    ssize_t length;

    if (fd < 0)
        return false;
    while ((length = kernel_read(fd, buffer + held, size - held)) > 0) {
        char *line = buffer, *end = buffer + held + length, *newline;

        for (; (newline = memchr(line, '\n', (size_t)(end - line))); line = newline + 1) {
            struct mapping mapping;
            *newline = '\0';
            if (!parse_line(line, &mapping) || mapping.end <= visited_to)
                continue;
            /* Mappings that merge between two reads are listed again. */
            if (mapping.start < visited_to)
                mapping.start = visited_to;
            visited_to = mapping.end;
            visit(&mapping, context);
        }
        held = (size_t)(end - line);
        memmove(buffer, line, held);
    }
    kernel_close(fd);
    if (length == 0 && held > 0)
        errno = ENAMETOOLONG;
    return length == 0 && held == 0;
}
