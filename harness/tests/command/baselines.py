"""What the tests of baselines share."""

import json

from support import SOURCE, CommandTest, program

FIXTURE = SOURCE / "harness/tests/fixtures/baseline-format-1.json"


class BaselineTest(CommandTest):
    def setUp(self):
        super().setUp()
        self.file = self.folder / "my baseline.json"

    def against(self, *words, status, **options):
        return self.measure("--baseline", self.file, *words, status=status, **options)

    def record(self, *words, iterations=500, status=0, **options):
        update = ("--update-baseline", "--iterations", iterations)
        return self.against(*update, *words, status=status, **options)

    def outcome(self, *words, status, **options):
        return self.against(*words, status=status, **options).result["baseline"]["outcome"]

    def entries(self):
        return json.loads(self.file.read_text())["entries"]

    def edit(self, change):
        document = json.loads(self.file.read_text())
        change(document["entries"][0])
        self.file.write_text(json.dumps(document))


def leak(amount, scenario="heap"):
    return ("--", program("leak"), scenario, amount)


def steady(*scenario):
    return ("--", program("steady"), *(scenario or ["idle"]))


def with_hdf5(version):
    """The program loads a stand-in that says it is this version of HDF5."""
    return {"env": {"LD_PRELOAD": str(program("libhdf5_stand_in.so")), "HDF5_VERSION": version}}
