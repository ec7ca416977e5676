/* The caller does not free the 500 B that H5Pget_file_image returns. With `control` it does. */
#include "../case.h"

#include <hdf5.h>

int main(int argc, char **argv)
{
    static char image[500];
    bool control = asked(argc, argv, "control");
    hid_t access = H5Pcreate(H5P_FILE_ACCESS);

    REQUIRE(H5Pset_file_image(access, image, sizeof image) >= 0);
    for (long i = 0, n = memslope_begin(1000); i < n; i++) {
        void *copy;
        size_t size;

        REQUIRE(H5Pget_file_image(access, &copy, &size) >= 0);
        if (control)
            H5free_memory(copy);
        memslope_tick();
    }
    return H5Pclose(access) < 0;
}
