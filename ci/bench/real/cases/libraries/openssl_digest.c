/* Takes the checksum of a block. With `leak`, the context is not freed. */
#include "../case.h"

#include <openssl/evp.h>

int main(int argc, char **argv)
{
    static unsigned char block[4096], digest[EVP_MAX_MD_SIZE];
    bool leak = asked(argc, argv, "leak");

    for (long i = 0, n = memslope_begin(1000); i < n; i++) {
        EVP_MD_CTX *context = EVP_MD_CTX_new();

        REQUIRE(EVP_DigestInit_ex(context, EVP_sha256(), NULL));
        REQUIRE(EVP_DigestUpdate(context, block, sizeof block));
        REQUIRE(EVP_DigestFinal_ex(context, digest, NULL));
        if (!leak)
            EVP_MD_CTX_free(context);
        memslope_tick();
    }
    return 0;
}
