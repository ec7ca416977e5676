"""Installs, compiles and makes what a case needs, and runs its commands."""

from __future__ import annotations

import contextlib
import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
from pathlib import Path

from catalogue import ROOT, Case

CONDA_ENVIRONMENTS = {
    "python": "python=3.12 h5py=3.15.1 numpy scipy xarray dask-core netcdf4 mpi4py mpich",
    "pydata": "python=3.12 h5py=3.16.0 numpy scipy pandas xarray dask-core netcdf4 mpi4py mpich",
    "netcdf": "hdf5=2.2.0 libnetcdf=4.10.1",
    "mpich": "mpich=5.0.2",
    "openmpi": "openmpi=5.0.11",
    "cdo": "cdo",
    "petsc": "petsc>=3.20 mpich",
}
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "memslope-bench"
RECEIPT = "installed.txt"
COMPILERS = {".c": "${CC:-cc}", ".cpp": "${CXX:-c++}"}
TIME_LIMIT = 300

# MPI stays on this machine, and starts as any user on any number of cores.
MPI_SETTINGS = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_btl": "self,vader",
    "OMPI_MCA_mpi_yield_when_idle": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
    "UCX_TLS": "self,sm",
}


class Unavailable(Exception):
    """The case cannot run on this machine, for the reason given."""


def install(cases: list[Case]) -> None:
    """Does what it can. A case that still lacks something is skipped, and says what."""
    script = (
        f"source {shlex.quote(str(ROOT))}/ci/common.sh; install_packages build suite test bench"
    )
    subprocess.run(["bash", "-c", script, "benchmark"], check=False)

    conda = next(filter(shutil.which, ("micromamba", "mamba", "conda")), None)
    if not conda or os.environ.get("MEMSLOPE_NO_INSTALL"):
        return
    for name in sorted({case.conda for case in cases if case.conda}):
        if not is_installed(name):
            create_environment(conda, name)


def create_environment(conda: str, name: str) -> None:
    prefix, packages = CACHE / name, CONDA_ENVIRONMENTS[name]
    print(f"installing {packages} into {prefix}", file=sys.stderr)
    shutil.rmtree(prefix, ignore_errors=True)
    command = [conda, "create", "-q", "-y", "-p", str(prefix), "--override-channels"]
    command += ["-c", "conda-forge", *packages.split()]
    if subprocess.run(command, stdout=sys.stderr, check=False).returncode == 0:
        (prefix / RECEIPT).write_text(packages)


def is_installed(name: str) -> bool:
    """An install that was cut short, or was of other packages, has no receipt for these."""
    receipt = CACHE / name / RECEIPT
    return receipt.exists() and receipt.read_text() == CONDA_ENVIRONMENTS[name]


def python_marks_of(memslope: Path) -> Path:
    """The folder of the memslope.py that belongs to this build or install."""
    top = memslope.parents[1]
    if (top / "share/memslope/memslope.py").exists():
        return top / "share/memslope"
    with contextlib.suppress(OSError):
        source = re.search(r"CMAKE_HOME_DIRECTORY:\w+=(.*)", (top / "CMakeCache.txt").read_text())
        if source:
            return Path(source[1]) / "harness/bindings"
    return ROOT / "harness/bindings"


class Workplace:
    """An empty folder in which one case runs, at one length."""

    def __init__(self, case: Case, folder: Path, python_marks: Path, length: int) -> None:
        self.case, self.folder, self.length = case, folder, length
        self.output = folder / "output.txt"
        self.environment = {
            **os.environ,
            **MPI_SETTINGS,
            "CASES": str(case.folder),
            "PYTHONPATH": f"{python_marks}:{folder}",
            "PYTHONDONTWRITEBYTECODE": "1",
        }
        folder.mkdir(parents=True)
        if case.conda:
            self.enter_conda_environment()
        if case.before:
            self.shell(self.expand(case.before), "its input could not be made")

    def enter_conda_environment(self) -> None:
        prefix = CACHE / self.case.conda
        if not is_installed(self.case.conda):
            packages = CONDA_ENVIRONMENTS[self.case.conda]
            raise Unavailable(f"it needs micromamba, mamba or conda to install {packages}")
        self.environment["PREFIX"] = str(prefix)
        self.environment["PATH"] = f"{prefix}/bin:{self.environment['PATH']}"

    def expand(self, text: str) -> str:
        text = text.replace("{length}", str(self.length))
        return text.replace("{prefix}", self.environment.get("PREFIX", ""))

    def words(self, text: str) -> list[str]:
        """A command, in which a source file stands for its program and a script for its path."""
        words = [self.resolve(word) for word in shlex.split(self.expand(text))]
        if words and not shutil.which(words[0], path=self.environment["PATH"]):
            raise Unavailable(f"{words[0]} is not installed")
        return words

    def resolve(self, word: str) -> str:
        if word not in os.listdir(self.case.folder):
            return word
        file = self.case.folder / word
        return str(self.compile(file) if file.suffix in COMPILERS else file)

    def compile(self, source: Path) -> Path:
        program = self.folder / source.stem
        if not program.exists():
            paths = shlex.join([f"-I{ROOT}/harness/include", str(source), "-o", str(program)])
            if self.case.conda:
                paths += ' -I"$PREFIX/include" -L"$PREFIX/lib" -Wl,-rpath,"$PREFIX/lib"'
            command = f"{COMPILERS[source.suffix]} -g -D_GNU_SOURCE {paths} {self.case.flags}"
            self.shell(command, f"{source.name} does not compile")
        return program

    def shell(self, command: str, failure: str) -> None:
        if self.execute(["sh", "-c", command]) != 0:
            lines = self.output.read_text(errors="replace").splitlines() or ["no message"]
            errors = [line for line in lines if "error" in line]
            raise Unavailable(f"{failure}: {(errors or lines)[0]}")

    def case_settings(self) -> dict[str, str]:
        pairs = (word.partition("=") for word in shlex.split(self.expand(self.case.environment)))
        return {name: value for name, _, value in pairs}

    def execute(self, command: list[str], settings: dict[str, str] | None = None) -> int:
        """Returns the exit status, and leaves what was printed in `output`."""
        with self.output.open("w") as output:
            process = subprocess.Popen(
                command,
                cwd=self.folder,
                env={**self.environment, **(settings or {})},
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
            )
        try:
            return process.wait(TIME_LIMIT)
        except subprocess.TimeoutExpired:
            process.terminate()  # memslope and mpiexec then end what they started
            process.wait()
            return -signal.SIGTERM
