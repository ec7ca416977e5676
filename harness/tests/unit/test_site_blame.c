#include "analysis/sites/caller.h"
#include "traces.h"
#include "unit.h"

static const char *name_of(const struct frame *frame)
{
    if (!frame)
        return "-";
    return frame->function ? frame->function : "?";
}

/* Expects "caller > entry [chain] first: library". */
static void check_blame(const char *stack, const char *expected)
{
    const struct trace trace = trace_of(stack);
    const struct blame blame = blame_trace(&trace);
    struct string_list links = {0};

    for (size_t i = 0; i < blame.chain_length; i++)
        string_list_add(&links, blame.chain[i].library);
    char *chain = string_list_join(&links, " ");
    char *found = xasprintf("%s > %s [%s] %s: %s", name_of(blame.caller), name_of(blame.entry),
                            chain, name_of(trace.frames[blame.first]), blame.library);
    ck_assert_str_eq(found, expected);
    free(found);
    free(chain);
    string_list_free(&links);
}

START_TEST(wrappers_are_looked_past)
{
    check_blame("malloc H5MM_malloc@libhdf5.so ?@libhdf5.so H5FL_reg_malloc@libhdf5.so "
                "?@libhdf5.so H5T_copy@libhdf5.so H5Dread@libhdf5.so main",
                "main > H5Dread [libhdf5.so] ?: libhdf5.so");
    check_blame("malloc x_malloc@libx.so grow@libx.so x_open@libx.so main",
                "main > x_open [libx.so] grow: libx.so");
    check_blame("malloc g_malloc@libglib.so x_open@libx.so main",
                "main > x_open [libx.so] x_open: libx.so");
    check_blame("malloc ?@libsqlite3.so sqlite3Malloc@libsqlite3.so sqlite3DbRealloc@libsqlite3.so "
                "sqlite3VdbeAddOp2@libsqlite3.so sqlite3_prepare@libsqlite3.so main",
                "main > sqlite3_prepare [libsqlite3.so] sqlite3VdbeAddOp2: libsqlite3.so");
    check_blame("malloc xmalloc step main", "step > xmalloc [] step: app");
}
END_TEST

START_TEST(a_name_alone_hides_no_entry_and_none_of_the_programs_functions)
{
    check_blame("malloc x_malloc@libx.so main", "main > x_malloc [libx.so] x_malloc: libx.so");
    check_blame("malloc leaky_malloc main", "leaky_malloc > malloc [] leaky_malloc: app");
    check_blame("malloc ? ? ?@libc.so", "? > malloc [] ?: app");
}
END_TEST

START_TEST(the_runtime_is_blamed_only_when_there_is_nobody_else)
{
    check_blame("malloc strdup@libc.so step main", "step > strdup [] step: app");
    check_blame("_Znwm _ZNSt6vectorIiE4growEv x_add@libx.so main",
                "main > x_add [libx.so] x_add: libx.so");
    check_blame("_Znwm push_back@app,/usr/include/c++/12/bits/stl_vector.h:1 step",
                "step > push_back [] step: app");
    check_blame("malloc a@libc.so b@libc.so _start", "- > - [] a: libc.so");
}
END_TEST

START_TEST(nested_libraries_make_a_chain)
{
    check_blame("malloc ucs_grow@libucs.so ucp_send@libucp.so MPI_File_write@libmpich.so.12 "
                "H5Dwrite@libhdf5.so H5DSattach@libhdf5_hl.so nc_put@libnetcdf.so step main",
                "step > nc_put [libnetcdf.so libhdf5.so libmpich.so.12] ucs_grow: libmpich.so.12");
    check_blame("malloc grow@libopen-pal.so isend@mca_pml_ob1.so MPI_Isend@libmpi.so.40 "
                "MPI_Isend@libmpi_mpifh.so.40 main",
                "main > MPI_Isend [libmpi.so.40] grow: libmpi.so.40");
    check_blame("malloc a@libx.so b@liby.so c@libx.so main", "main > c [libx.so] a: libx.so");
    check_blame("malloc work@libx.so start_thread@libc.so", "- > work [libx.so] work: libx.so");
}
END_TEST

START_TEST(the_caller_has_a_line_if_it_can)
{
    check_blame("malloc x_open@libx.so ~step main@app,a.c:9",
                "main > x_open [libx.so] x_open: libx.so");
    check_blame("malloc x_open@libx.so ~step@app,a.c:3 main@app,a.c:9",
                "step > x_open [libx.so] x_open: libx.so");
}
END_TEST

START_TEST(a_callback_is_the_callers_code)
{
    check_blame("malloc visit H5Literate@libhdf5.so main", "visit > malloc [] visit: app");
    check_blame("malloc H5Oopen@libhdf5.so visit H5Literate@libhdf5.so main",
                "visit > H5Oopen [libhdf5.so] H5Oopen: libhdf5.so");
    check_blame("malloc visit@app,a.c:3 H5Literate main@app,a.c:9", "visit > malloc [] visit: app");
}
END_TEST

START_TEST(static_libraries_and_bindings_are_seen_through)
{
    check_blame("malloc H5FL_reg_malloc helper H5Dread main",
                "main > H5Dread [libhdf5.a] helper: libhdf5.a");
    check_blame("malloc H5Dread@libhdf5.so read@h5d.cpython-311.so eval@libpython3.so main",
                "read > H5Dread [libhdf5.so] H5Dread: libhdf5.so");
}
END_TEST

#define SCRIPT  "@/home/run.py "
#define JSON    "@/usr/lib/python3.12/json/decoder.py "
#define H5PY    "@/env/site-packages/h5py/attrs.py "
#define H5PY_C  "@/env/site-packages/h5py/h5a.cpython-312.so "
#define NUMPY   "@/env/site-packages/numpy/numeric.py "
#define TOPMOST "<module>@/home/run.py"

START_TEST(a_script_is_the_caller_of_its_packages)
{
    check_blame("? decode" JSON "loads" JSON "save" SCRIPT TOPMOST, "save > loads [] save: run.py");
    check_blame("? __init__@<string> " TOPMOST, "<module> > __init__ [] __init__: run.py");
    check_blame("? step@<string> <module>@<string>", "step > - [] step: <string>");
    check_blame("? ones" NUMPY TOPMOST, "<module> > ones [numpy] ones: numpy");
    check_blame("? ones" NUMPY "copy" JSON "read" H5PY TOPMOST,
                "<module> > read [h5py] read: h5py");
    check_blame("? ones" NUMPY "smooth@ext.so " TOPMOST,
                "<module> > smooth [ext.so] smooth: ext.so");
    check_blame("? visit" SCRIPT "iterate" H5PY TOPMOST, "visit > - [] visit: run.py");
    check_blame("malloc H5Aopen@libhdf5.so open" H5PY_C "read" H5PY TOPMOST,
                "<module> > H5Aopen [libhdf5.so] H5Aopen: libhdf5.so");
}
END_TEST

START_TEST(a_packages_entry_is_the_function_that_its_user_knows)
{
    check_blame("? __pyx_pw_4h5py_3h5a_1create" H5PY_C "Attrs.create" H5PY "Attrs.__setitem__" H5PY
                "__pyx_pw_4h5py_8_objects_9with_phil_1wrapper" H5PY_C "?" H5PY_C TOPMOST,
                "<module> > Attrs.create [h5py] h5a.create: h5py");
    check_blame("? __pyx_pw_4h5py_3h5a_6AttrID_3__init__" H5PY_C TOPMOST,
                "<module> > AttrID.__init__ [h5py] AttrID.__init__: h5py");
    check_blame("? outer" NUMPY
                "dispatcher_vectorcall@/env/site-packages/numpy/core.cpython-312.so " TOPMOST,
                "<module> > outer [numpy] outer: numpy");
}
END_TEST

void unit_add_tests(TCase *tests)
{
    tcase_add_test(tests, wrappers_are_looked_past);
    tcase_add_test(tests, a_name_alone_hides_no_entry_and_none_of_the_programs_functions);
    tcase_add_test(tests, the_runtime_is_blamed_only_when_there_is_nobody_else);
    tcase_add_test(tests, nested_libraries_make_a_chain);
    tcase_add_test(tests, the_caller_has_a_line_if_it_can);
    tcase_add_test(tests, a_script_is_the_caller_of_its_packages);
    tcase_add_test(tests, a_packages_entry_is_the_function_that_its_user_knows);
    tcase_add_test(tests, a_callback_is_the_callers_code);
    tcase_add_test(tests, static_libraries_and_bindings_are_seen_through);
}
