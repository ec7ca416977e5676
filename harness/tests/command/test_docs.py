"""What the README and the manual say of the command and of the tree is so."""

import graphlib
import re
import unittest
from pathlib import Path

from support import SOURCE, CommandTest, main

README = SOURCE / "README.md"
PAGES = sorted((SOURCE / "docs").rglob("*.md"))
HARNESS = SOURCE / "harness"


def name_of(page):
    return str(page.relative_to(SOURCE))


def prose_of(page):
    return re.sub(r"(?ms)^ *```.*?^ *```", "", page.read_text())


def anchors_of(page):
    headings = re.findall(r"(?m)^#+ (.*)", prose_of(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links_of(page):
    """The file and the anchor of each link within the tree."""
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", prose_of(page)):
        path, _, anchor = link.partition("#")
        yield (page.parent / path).resolve() if path else page, anchor


class Manual(CommandTest):
    def test_every_link_leads_somewhere(self):
        for page in (README, *PAGES):
            for target, anchor in links_of(page):
                with self.subTest(page=name_of(page), link=f"{target.name}#{anchor}"):
                    self.assertTrue(target.exists())
                    if anchor:
                        self.assertIn(anchor, anchors_of(target))

    def test_the_readme_leads_to_every_page(self):
        self.assertEqual(set(PAGES) - {target for target, _ in links_of(README)}, set())

    def test_every_page_that_the_source_names_exists(self):
        for folder in ("baselines", "ci", "harness", "reproducers"):
            for file in filter(Path.is_file, (SOURCE / folder).rglob("*")):
                if "__pycache__" in file.parts:
                    continue
                text = file.read_text(errors="replace")
                for page in re.findall(r"(?<![\w/])docs/[\w/-]+\.(?:md|json)", text):
                    with self.subTest(file=name_of(file), page=page):
                        self.assertTrue((SOURCE / page).exists())

    def test_every_command_shown_has_the_options_shown(self):
        commands = re.findall(r"(?m)^  ([a-z]+) ", self.memslope("--help", status=0).stdout)
        helps = {name: self.memslope(name, "--help", status=0).stdout for name in commands}
        shown = 0
        for page in (README, *PAGES):
            text = page.read_text().replace("\\\n", " ")
            for name, rest in re.findall(rf"memslope ({'|'.join(commands)}) ([^`#|\n]*)", text):
                own_words = re.sub(r"'[^']*'|\"[^\"]*\"", "", rest).partition(" -- ")[0]
                for option in set(re.findall(r"(?<!\S)--[a-z-]+", own_words)) - {"--help"}:
                    with self.subTest(page=name_of(page), command=name, option=option):
                        self.assertRegex(helps[name], rf"(?m)^  (-\w, )?{option}[ \[\n]")
                    shown += 1
        self.assertGreater(shown, 0)


class Architecture(unittest.TestCase):
    folders = sorted(folder for folder in HARNESS.iterdir() if folder.is_dir())

    def test_the_page_gives_every_folder_a_job(self):
        page = (SOURCE / "docs/internals/architecture.md").read_text()
        rows = "".join(re.findall(r"(?m)^\|[^|]*", page))
        self.assertEqual([each.name for each in self.folders if f"`{each.name}`" not in rows], [])

    def test_no_two_folders_depend_on_each_other(self):
        uses = {}
        for folder in self.folders:
            text = "".join(source.read_text() for source in folder.rglob("*.[ch]"))
            uses[folder.name] = set(re.findall(r'(?m)^#include "(\w+)/', text)) - {folder.name}
        order = list(graphlib.TopologicalSorter(uses).static_order())  # fails on a cycle
        self.assertLess(order.index("analysis"), order.index("measure"))


if __name__ == "__main__":
    main()
