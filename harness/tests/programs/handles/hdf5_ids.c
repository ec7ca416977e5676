/* Uses HDF5 identifiers, rightly and wrongly: PROGRAM SCENARIO. */
#include "../scenario.h"

#include <dlfcn.h>
#include <hdf5.h>

struct objects {
    hid_t file, group, dataset;
};

static struct objects create_objects(H5F_close_degree_t degree)
{
    const hid_t access = H5Pcreate(H5P_FILE_ACCESS), space = H5Screate(H5S_SCALAR);
    struct objects made;

    H5Pset_fapl_core(access, 4096, 0);
    H5Pset_fclose_degree(access, degree);
    made.file = H5Fcreate("ids.h5", H5F_ACC_TRUNC, H5P_DEFAULT, access);
    made.group = H5Gcreate2(made.file, "g", H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
    made.dataset =
        H5Dcreate2(made.group, "d", H5T_NATIVE_INT, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
    REQUIRE(made.dataset >= 0 && H5Sclose(space) >= 0 && H5Pclose(access) >= 0);
    return made;
}

static void close_objects(struct objects objects)
{
    static herr_t (*volatile close_group)(hid_t) = H5Gclose;

    REQUIRE(H5Oclose(objects.dataset) >= 0 && close_group(objects.group) >= 0 &&
            H5Fclose(objects.file) >= 0);
}

static void correct(long iteration, long amount)
{
    const struct objects objects = create_objects(H5F_CLOSE_WEAK);
    const hid_t type = H5Dget_type(objects.dataset);

    (void)iteration, (void)amount;
    REQUIRE(H5Iinc_ref(type) == 2 && H5Tclose(type) >= 0 && H5Idec_ref(type) == 0);
    REQUIRE(H5Fclose(H5Iget_file_id(objects.dataset)) >= 0);

    /* A failure opens nothing, and its report must still be there. */
    H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
    REQUIRE(H5Dopen2(objects.file, "missing", H5P_DEFAULT) < 0 && H5Eget_num(H5E_DEFAULT) > 0);
    REQUIRE(H5Fclose(type) < 0 && H5Eget_num(H5E_DEFAULT) > 0);
    close_objects(objects);
}

static void close_by_file(long iteration, long amount)
{
    (void)iteration, (void)amount;
    REQUIRE(H5Fclose(create_objects(H5F_CLOSE_STRONG).file) >= 0);
}

/* Many identifiers are held throughout, and another file was closed before. */
static void close_by_file_among_many(long iteration, long amount)
{
    if (iteration == 1) {
        for (int i = 0; i < 3000; i++)
            REQUIRE(H5Screate(H5S_SCALAR) >= 0);
        close_objects(create_objects(H5F_CLOSE_WEAK));
    }
    close_by_file(iteration, amount);
}

/* As the high-level library opens and closes a packet table. */
static void register_and_remove(long iteration, long amount)
{
    static H5I_type_t type;

    if (iteration == 1)
        type = H5Iregister_type(64, 0, NULL);

    const hid_t id = H5Iregister(type, &amount);
    REQUIRE(H5Iinc_ref(id) == 2 && H5Iremove_verify(id, type) == &amount);
}

static void close_by_library(long iteration, long amount)
{
    (void)iteration, (void)amount;
    REQUIRE(H5Screate(H5S_SCALAR) >= 0 && H5close() >= 0);
}

static void leak_dataspace(long iteration, long amount)
{
    const struct objects objects = create_objects(H5F_CLOSE_STRONG);

    (void)iteration, (void)amount;
    REQUIRE(H5Dget_space(objects.dataset) >= 0); /* the dataspace */
    close_objects(objects);
}

static void leak_references(long iteration, long amount)
{
    const hid_t list = H5Pcreate(H5P_DATASET_XFER);

    (void)iteration, (void)amount;
    REQUIRE(H5Iinc_ref(list) == 2 && H5Pclose(list) >= 0 && H5Pcopy(list) >= 0);
}

static void leak_returned_name(long iteration, long amount)
{
    (void)iteration, (void)amount;
    REQUIRE(H5Sclose(H5Screate(H5S_SCALAR)) >= 0 && H5Pget_class_name(H5P_FILE_ACCESS));
}

static void reload_plugin(long iteration, long amount)
{
    void *plugin = dlopen(getenv("PLUGIN"), RTLD_LAZY);

    (void)iteration, (void)amount;
    REQUIRE(plugin && dlclose(plugin) == 0);
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        {"correct", correct},
        {"strong", close_by_file},
        {"crowded", close_by_file_among_many},
        {"removed", register_and_remove},
        {"restart", close_by_library},
        {"dataspace", leak_dataspace},
        {"references", leak_references},
        {"name", leak_returned_name},
        {"plugin", reload_plugin},
        {0},
    };

    return run_scenario(scenarios, argc, argv);
}
