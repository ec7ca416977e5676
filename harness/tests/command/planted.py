"""What the tests of sites, suppressions and the allocation log share."""

from support import SOURCE, CommandTest, program

SOURCES = SOURCE / "harness/tests/programs/sites"


def line_with(text, path):
    lines = path.read_text().splitlines()
    [number] = [number for number, line in enumerate(lines, 1) if text in line]
    return number


def marked(mark, name="planted.c"):
    """The file and the line that has this mark in a comment."""
    return str(SOURCES / name), line_with(f" @{mark} */", SOURCES / name)


def place(frame):
    return frame["function"], frame["file"], frame["line"]


class PlantedTest(CommandTest):
    def plant(self, actions, *options, status=1, name="planted", iterations=400, **more):
        return self.measure(
            *("--iterations", iterations, *options, "--", program(name), *actions.split()),
            status=status,
            **more,
        )

    def on_ranks(self, count):
        """Options that run the program as several ranks, with no MPI."""
        ranks = " ".join(str(rank) for rank in range(count))
        loop = f'for rank in {ranks}; do PMI_RANK=$rank PMI_SIZE={count} "$@" || exit; done'
        return "--launcher", self.script("launch", loop)

    def write(self, name, text):
        (self.folder / name).parent.mkdir(exist_ok=True)
        (self.folder / name).write_text(text)
        return name
