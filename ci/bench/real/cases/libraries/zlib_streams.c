/* Compresses a block. With `leak`, an error path skips deflateEnd once in 300 times. */
#include "../case.h"

#include <zlib.h>

int main(int argc, char **argv)
{
    static unsigned char plain[4096], packed[8192];
    bool leak = asked(argc, argv, "leak");

    for (long i = 0, n = memslope_begin(1000); i < n; i++) {
        z_stream stream = {.next_in = plain,
                           .avail_in = sizeof plain,
                           .next_out = packed,
                           .avail_out = sizeof packed};

        REQUIRE(deflateInit(&stream, Z_BEST_SPEED) == Z_OK);
        REQUIRE(deflate(&stream, Z_FINISH) == Z_STREAM_END);
        if (!leak || i % 300 != 299)
            deflateEnd(&stream);
        memslope_tick();
    }
    return 0;
}
