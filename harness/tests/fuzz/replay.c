/* Stands in for libFuzzer in the ordinary build: gives a target each file of a folder, once. */
#include "fuzz.h"

#include "support/files.h"
#include "support/memory.h"

#include <stdio.h>
#include <stdlib.h>

enum { LARGEST_INPUT = 1 << 20 };

static int replay(const char *path)
{
    size_t size;
    char *content = file_read(path, LARGEST_INPUT, &size);
    if (!content)
        return -1;

    /* A block of the exact size, so that a sanitizer sees a read past its end. */
    uint8_t *data = memcpy(xmalloc(size), content, size);
    free(content);
    fprintf(stderr, "%s\n", path);
    LLVMFuzzerTestOneInput(data, size);
    free(data);
    return 0;
}

int main(int argc, char **argv)
{
    struct string_list paths = {0};
    int status = argc == 2 ? folder_list(argv[1], "", &paths) : error_set("give one folder");

    if (status == 0 && paths.count == 0)
        status = error_set("%s holds no input", argv[1]);
    for (size_t i = 0; status == 0 && i < paths.count; i++)
        status = replay(paths.items[i]);
    string_list_free(&paths);

    if (status < 0)
        fprintf(stderr, "%s: %s\n", argv[0], error_message());
    return status < 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}
