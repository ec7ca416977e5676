"""The probes' tables of functions, against the headers of the installed libraries.

A missed release is a false alarm, and a missed creation clears a guilty caller. PKG_CONFIG_PATH
selects other versions.
"""

import fnmatch
import os
import re
import subprocess
import unittest

from support import SOURCE, main

KINDS = {
    "Request": "REQUEST",
    "Comm": "COMM",
    "Group": "GROUP",
    "Datatype": "DATATYPE",
    "Win": "WINDOW",
    "File": "MPI_FILE",
    "Info": "INFO",
    "Op": "OP",
    "Errhandler": "ERRHANDLER",
    "Session": "SESSION",
    "Message": "MESSAGE",
}
# They leave the handle as it is, or give one that is not the caller's to free.
MPI_EXEMPT = re.compile(
    r"MPI_(Cancel|Start(all)?|Comm_get_parent|T_[cp]var_get_info"
    r"|Type_(commit|create_f90_\w+|match_size|get_value_index))"
)
MPI_RELEASES = re.compile(r"_(free|close|disconnect|finalize|free_keyval)$|_Wait|_Test")
HDF5_EXEMPT = re.compile(
    r"H5FD_?\w*_init|H5VL_\w+_register|H5VLpeek_\w+|H5Pget_driver"  # identifiers that are lent
    r"|H5(FD|VL[a-z]+_)close|H5VLclose_lib_context|H5atclose|H5P[gs]et_\w*close\w*"
)
# Other calls that give out something, by the look of their names or types.
MPI_GIVES = re.compile(
    r"_(create|alloc|attach|set_attr)(_|$)|_(Add|Open|Publish|Register)_|_Attr_put"
)
MPI_GIVES_NOTHING = re.compile(r"MPI_(Dims_create|Type_create_f90_\w+)")
GIVES_POINTER = re.compile(r"(void|char) ?\* ?\*")
HDF5_LENDS = re.compile(
    r"H5(Eget_auto\d|FD?get_vfd_handle|FDctl|ESget_requests|I(object_verify|search)"
    r"|Pget_(\w+_cb|append_flush|buffer|vlen_mem_manager|driver_info)|VL(get_|unwrap_)?object"
    r"|VL[a-z]*_?(read|write|get|specific|optional|close|copy|move)|VLlink_create)"
)


def is_listed_as_uncounted(library, name):
    text = (SOURCE / "harness/model/library_table.c").read_text()
    rows = re.search(rf"{library}_uncounted\[\] = .*?^}};", text, re.DOTALL | re.MULTILINE)[0]
    calls = re.sub(r'(RETURNS|STORES)\("[^"]*"', "", rows)
    return any(fnmatch.fnmatchcase(name, word) for word in re.findall(r'"([^"]*)"', calls))


def table(probe):
    text = (SOURCE / "harness/probes" / probe / "functions.def").read_text()
    rows = [row.split(", ") for row in re.findall(r"^FUNCTION\((.*)\)$", text, re.MULTILINE)]
    return {name: (int(arity), *rest) for name, arity, *rest in rows}


def prototypes(package, headers, prefix):
    """Yields each function's result type, name and parameters."""
    flags = subprocess.run(
        ["pkg-config", "--cflags", package], capture_output=True, text=True, check=False
    )
    if flags.returncode != 0:
        raise unittest.SkipTest(f"pkg-config does not know {package}")
    text = subprocess.check_output(
        [os.environ.get("CC", "cc"), "-E", "-P", *flags.stdout.split(), "-xc", "-"],
        input="".join(f"#include <{header}>\n" for header in headers),
        text=True,
    )
    text = re.sub(r"typedef[^;{]*;", "", text)
    pattern = rf"(\w+[\s*]+)({prefix}\w+)\s*\(((?:[^()]|\([^()]*\))*)\)"
    for result, name, parameters in re.findall(pattern, text):
        words = [word.strip() for word in re.sub(r"\([^()]*\)", "", parameters).split(",")]
        kind = "".join(result.split())
        yield kind, name, [word for word in words if word not in ("", "void")]


def writable_handles(parameters):
    """The kind of each handle that the function could change, by its index."""
    pattern = rf"MPIO?_({'|'.join(KINDS)})\b\s*(\*|\w*\s*\[)"
    found = ((index, re.match(pattern, word)) for index, word in enumerate(parameters))
    keys = (index for index, word in enumerate(parameters) if re.match(r"int ?\*\w*keyval", word))
    handles = {str(index): KINDS[match[1]] for index, match in found if match}
    return handles | {str(index): "KEYVAL" for index in keys}


class Tables(unittest.TestCase):
    def check_mpi(self, package, *headers):
        rows, checked = table("mpi"), 0
        for _, name, parameters in prototypes(package, headers, "MPIX?_"):
            handles = writable_handles(parameters)
            if name in rows:
                self.assertEqual(rows[name][0], max(1, len(parameters)), name)
            if handles and not MPI_EXEMPT.fullmatch(name):
                self.assertIn(name, rows)
                _, handler, kind, at = rows[name]
                if handler == "receives_matched":
                    self.assertEqual(handles.pop("3"), "MESSAGE", name)
                self.assertEqual(handles.get(at, "0"), kind, name)
                self.assertEqual("releases" in handler, bool(MPI_RELEASES.search(name)), name)
                checked += 1
            elif name not in rows and MPI_GIVES.search(name):
                listed = is_listed_as_uncounted("mpi", name)
                self.assertTrue(listed or MPI_GIVES_NOTHING.fullmatch(name), name)
        self.assertGreater(checked, 100)

    def test_mpich(self):
        self.check_mpi("mpich", "mpi.h")

    def test_open_mpi(self):
        self.check_mpi("ompi-c", "mpi.h", "mpi-ext.h")

    def test_hdf5(self):
        rows, checked = table("hdf5"), 0
        for result, name, parameters in prototypes("hdf5", ["hdf5.h"], "H5"):
            if name in rows:
                arity, handler, at = rows[name]
                tokens = sum(bool(re.fullmatch(r"H5O_token_t \w+", word)) for word in parameters)
                self.assertEqual(arity, max(1, len(parameters) + tokens), name)
                self.assertEqual(handler in ("opens", "shares"), result == "hid_t", name)
                if handler in ("closes", "closes_more", "retains", "stores", "stores_members"):
                    self.assertRegex(parameters[int(at)], "^hid_t", name)
                checked += 1
            elif result == "hid_t" or "close" in name:
                self.assertTrue(HDF5_EXEMPT.fullmatch(name), name)
            elif "*" in result or any(map(GIVES_POINTER.match, parameters)):
                listed = is_listed_as_uncounted("hdf5", name)
                self.assertTrue(listed or HDF5_LENDS.fullmatch(name), name)
        self.assertGreater(checked, 80)


if __name__ == "__main__":
    main()
