/* A suppression file, from its bytes to matching a stack. */
#include "fuzz.h"

#include "support/error.h"
#include "suppress/suppress.h"

#include <string.h>

static void match(const struct suppressions *set)
{
    static const char *const malloc_names[] = {"malloc", NULL}, *const names[] = {"grow", NULL};
    static const struct module library = {
        .name = "libx.so", .path = "/lib/libx.so", .real_path = "/usr/lib/libx.so.1"};
    static const struct frame allocator = {.function = "malloc", .symbols = malloc_names};
    static const struct frame inlined = {FRAME_INLINED, &library, 0, "grow", names, "/a/b.c", 12};
    static const struct frame stripped = {.module = &library, .symbols = names + 1};
    static const struct frame generated = {.symbols = names + 1};
    const struct frame *frames[] = {&inlined, &stripped, &generated};

    suppressions_match(set, &(struct trace){frames, 3, &allocator}, true);
    suppressions_match(set, &(struct trace){frames, 3, NULL}, true);
    suppressions_match(set, &(struct trace){frames, 3, NULL}, false);
    FUZZ_REQUIRE(!suppressions_match(set, &(struct trace){0}, true));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *path = fuzz_file(data, size);
    struct suppressions set = {0};

    if (suppressions_load(&set, path) == 0)
        match(&set);
    else
        FUZZ_REQUIRE(set.count == 0 && strstr(error_message(), path));
    suppressions_free(&set);
    return 0;
}
