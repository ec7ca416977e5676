/* The caller does not free the communicator that HDF5 duplicates for it. */
#include <hdf5.h>
#include <memslope.h>

int main(void)
{
    MPI_Init(NULL, NULL);

    const hid_t access = H5Pcreate(H5P_FILE_ACCESS);
    H5Pset_fapl_mpio(access, MPI_COMM_WORLD, MPI_INFO_NULL);
    for (long n = memslope_begin(40); n > 0; n--) {
        MPI_Comm comm;
        H5Pget_fapl_mpio(access, &comm, NULL);
        memslope_tick();
    }
    H5Pclose(access);
    return MPI_Finalize();
}
