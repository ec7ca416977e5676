#include "measure/provenance/settings.h"

#include "support/json.h"
#include "support/memory.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { LONGEST_VALUE = 200, TOKEN_LENGTH = 16 };

/* What chooses a library's code paths, pools and caches. None says where or who the user is. */
static const char *const listed[] = {
    "HDF5_USE_FILE_LOCKING",
    "HDF5_DRIVER",
    "HDF5_NOCLEANUP",
    "OMPI_MCA_pml",
    "OMPI_MCA_btl",
    "OMPI_MCA_mtl",
    "OMPI_MCA_osc",
    "OMPI_MCA_coll",
    "OMPI_MCA_io",
    "OMPI_MCA_fcoll",
    "OMPI_MCA_pml_ob1_*",
    "OMPI_MCA_btl_*_limit",
    "OMPI_MCA_*_free_list_*",
    "OMPI_MCA_coll_tuned_*",
    "OMPI_MCA_io_ompio_*",
    "OMPI_MCA_mpi_leave_pinned",
    "MPIR_CVAR_CH4_*",
    "MPIR_CVAR_NEMESIS_*",
    "MPIR_CVAR_*_ALGORITHM",
    "MPIR_CVAR_NOLOCAL",
    "MPIR_CVAR_ASYNC_PROGRESS",
    "UCX_TLS",
    "UCX_RNDV_THRESH",
    "UCX_RNDV_SCHEME",
    "UCX_MEMTYPE_CACHE",
    "UCX_RCACHE_ENABLE",
    "FI_PROVIDER",
    "FI_MR_CACHE_*",
    "I_MPI_FABRICS",
    "CUDA_MODULE_LOADING",
    "OMP_NUM_THREADS",
    "MALLOC_ARENA_MAX",
    "MALLOC_MMAP_THRESHOLD_",
    "MALLOC_TRIM_THRESHOLD_",
};

static bool mentions_any(const char *name, const char *const *words)
{
    while (*words && !strcasestr(name, *words))
        words++;
    return *words;
}

bool setting_name_is_secret(const char *name)
{
    return mentions_any(name, (const char *[]){"secret", "token", "passw", "passphrase", "_pass",
                                               "_key", "-key", "apikey", "credential", "auth_",
                                               "_auth", "cookie", "private", NULL});
}

/* A setting is a number or a list of short words: no path, address or long run of gibberish. */
static bool is_plain_value(const char *value)
{
    size_t run = 0;

    for (const char *at = value; *at; at++) {
        run = isalnum((unsigned char)*at) ? run + 1 : 0;
        if (run >= TOKEN_LENGTH || (!run && !strchr("_,;:^+-", *at)))
            return false;
    }
    return strlen(value) <= LONGEST_VALUE && !setting_name_is_secret(value);
}

bool setting_is_public(const char *name, const char *value)
{
    bool is_listed = false;

    for (size_t i = 0; i < COUNT_OF(listed) && !is_listed; i++)
        is_listed = fnmatch(listed[i], name, 0) == 0;
    for (const char *at = name; *at && is_listed; at++)
        is_listed = isalnum((unsigned char)*at) || *at == '_';
    return is_listed && !setting_name_is_secret(name) && is_plain_value(value) &&
           !mentions_any(name, (const char *[]){"host", "addr", "user", NULL});
}

json_t *settings_json(void)
{
    json_t *settings = json_object();

    for (char **variable = environ; *variable; variable++) {
        const char *equals = strchr(*variable, '=');
        char *name = xstrndup(*variable, strcspn(*variable, "="));
        if (equals && setting_is_public(name, equals + 1))
            json_object_set_new(settings, name, json_text(equals + 1));
        free(name);
    }
    return settings;
}
