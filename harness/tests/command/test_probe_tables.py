"""The probes' tables of functions, against the headers of the installed libraries.

A missed release is a false alarm, and a missed creation clears a guilty caller. PKG_CONFIG_PATH
selects other versions.
"""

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
}
# They leave the handle as it is, or give one that is not the caller's to free.
MPI_EXEMPT = re.compile(
    r"MPI_(Cancel|Start(all)?|Comm_get_parent|T_[cp]var_get_info"
    r"|Type_(commit|create_f90_\w+|match_size|get_value_index))"
)
MPI_RELEASES = re.compile(r"_(free|close|disconnect)$|_Wait|_Test")
HDF5_EXEMPT = re.compile(
    r"H5FD_?\w*_init|H5VL_\w+_register|H5VLpeek_\w+|H5Pget_driver"  # identifiers that are lent
    r"|H5(FD|VL[a-z]+_)close|H5VLclose_lib_context|H5atclose|H5P[gs]et_\w*close\w*"
)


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
    pattern = rf"(\w+)[\s*]+({prefix}\w+)\s*\(((?:[^()]|\([^()]*\))*)\)"
    for result, name, parameters in re.findall(pattern, text):
        words = [word.strip() for word in re.sub(r"\([^()]*\)", "", parameters).split(",")]
        yield result, name, [word for word in words if word not in ("", "void")]


def writable_handles(parameters):
    """The kind of each handle that the function could change, by its index."""
    pattern = rf"MPIO?_({'|'.join(KINDS)})\b\s*(\*|\w*\s*\[)"
    found = ((index, re.match(pattern, word)) for index, word in enumerate(parameters))
    return {str(index): KINDS[match[1]] for index, match in found if match}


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
                self.assertEqual(handles.get(at), kind, name)
                self.assertEqual("releases" in handler, bool(MPI_RELEASES.search(name)), name)
                checked += 1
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
        self.assertGreater(checked, 80)


if __name__ == "__main__":
    main()
