"""memslope report: every format, for every kind of result, and for files that are not results."""

import copy
import csv
import io
import json
import random
import re
import subprocess
import xml.etree.ElementTree as ET
from html.parser import HTMLParser

from support import MEMSLOPE, CommandTest, main, program

FORMATS = ("--html", "r.html", "--markdown", "r.md", "--csv", "r.csv", "--folded", "r.folded")
HOSTILE = "=1+1,\"'<img src=x onerror=a()>&|*b*[c](d)@e;```"


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.elements, self.text = [], ""
        self.feed(text)

    def handle_starttag(self, tag, attrs):
        self.elements.append((tag, dict(attrs)))

    def handle_data(self, data):
        self.text += data

    def with_class(self, tag, name):
        return [one for kind, one in self.elements if (kind, one.get("class")) == (tag, name)]


def points(path):
    return [(float(x), float(y)) for x, y in re.findall(r"[ML](\S+) ([-\d.]+)", path["d"])]


def places(value, path=()):
    """The path of every member and element."""
    if isinstance(value, (dict, list)):
        for key in value if isinstance(value, dict) else range(min(len(value), 2)):
            yield (*path, key)
            yield from places(value[key], (*path, key))


def replaced(result, path, value):
    changed = parent = copy.deepcopy(result)
    for key in path[:-1]:
        parent = parent[key]
    parent[path[-1]] = value
    return changed


class ReportTest(CommandTest):
    def save(self, name, result):
        (self.folder / name).write_text(json.dumps(result))
        return name

    def measured(self, *words, status=1):
        return self.measure("--iterations", 512, *words, status=status).result

    def leak(self):
        return self.measured("--", program("leak"), "heap", 100)

    def draw(self, *results):
        names = [self.save(f"in{index}.json", result) for index, result in enumerate(results)]
        self.memslope("report", *names, *FORMATS, status=0)
        return Page(self.read("r.html"))

    def read(self, name):
        return (self.folder / name).read_text()

    def refused(self, name, *parts):
        run = self.memslope("report", name, "--html", "r.html", status=2)
        for part in (name, *parts):
            self.assertIn(part, run.stderr)
        self.assertFalse((self.folder / "r.html").exists())

    def test_text_is_what_run_printed(self):
        run = self.measure("--iterations", 512, "--", program("marks"), "phases", 9000, status=1)
        again = self.memslope("report", self.save("in.json", run.result), status=0)
        self.assertEqual(again.stdout, run.stdout)

    def test_a_file_that_another_tool_rewrote_has_the_same_verdict(self):
        run = self.measure("--iterations", 512, "--", program("steady"), "idle", status=0)
        (self.folder / "in.json").write_text(
            json.dumps({**run.result, "format": 1.0}, sort_keys=True)
        )
        again = self.memslope("report", "in.json", status=0)
        self.assertEqual(again.stdout.splitlines()[:2], run.stdout.splitlines()[:2])

    def test_a_result_with_only_the_core_fields_reads_well(self):
        heap = {"verdict": "growing", "slope": 8648.0, "interval": [8648.0, 8648.0]}
        result = {"format": 1, "verdict": "growing", "iterations": 2048, "metrics": {"heap": heap}}
        result["phases"] = [{"name": "read", "rank": 0, "metric": "heap", "change": 17711104}]
        result["baseline"] = {"outcome": "same"}
        (self.folder / "core.json").write_text(json.dumps(result))
        text = self.memslope("report", "core.json", status=0).stdout
        self.assertIn("heap grows 8.6 kB per iteration: 8.6 GB per million", text)
        self.assertIn("Still growing after 2,048 iterations.\n", text)
        self.assertRegex(text, r"read +\+17.7 MB\n\nbaseline: same\n\Z")

    def test_no_rise_is_negative(self):
        for retained, rise in (23900, "rose by 23.9 kB"), (-23900, "rose"):
            heap = {"verdict": "bounded", "retained": retained, "settled_at": 257}
            result = {"format": 1, "verdict": "bounded", "metrics": {"heap": heap}}
            text = self.memslope("report", self.save("in.json", result), status=0).stdout
            self.assertIn(f"heap {rise}, then stopped at iteration 257", text)

    def test_page_leads_with_the_verdict_and_needs_nothing_else(self):
        page = self.draw(self.leak())
        html = self.read("r.html")
        self.assertIn("<h1>heap grows 100 B per iteration: 100 MB per million</h1>", html)
        self.assertLess(html.index("<h1>"), html.index("<svg"))
        for words in ("50 kB", "iterations", "leak.c:", "glibc"):
            self.assertIn(words, page.text)
        for tag, attributes in page.elements:
            self.assertNotIn(tag, ("script", "link", "img", "iframe"))
            self.assertFalse({"src", "href"} & attributes.keys())
        self.assertNotRegex(html, r"url\(|@import")

    def test_fit_follows_the_series_inside_the_baselines_band(self):
        leak = ("--baseline", "b.json", "--", program("leak"), "heap", 100)
        self.measured("--update-baseline", *leak, status=0)
        page = self.draw(self.measured(*leak, status=0))
        end = points(page.with_class("path", "measured")[0])[-1]
        start, fitted = points(page.with_class("path", "fit")[0])
        _, high, low, _ = points(page.with_class("path", "band")[0])
        self.assertEqual(fitted, end)
        self.assert_close((start[1] - high[1]) / (start[1] - end[1]), 1.05, share=0.003)
        self.assert_close((start[1] - low[1]) / (start[1] - end[1]), 0.95, share=0.003)

    def test_plateau_begins_where_the_rise_stopped(self):
        result = self.measured("--", program("steady"), "cache", 32, status=0)
        page = self.draw(result)
        _, corner, end = points(page.with_class("path", "plateau")[0])
        self.assertAlmostEqual(corner[0], 100 * 32 / 512, delta=0.5)
        self.assertEqual(end, points(page.with_class("path", "measured")[0])[-1])
        self.assertEqual(self.read("r.folded"), "")

    def test_csv_holds_the_series_and_folded_the_slopes(self):
        self.draw(self.measured("--", program("leak"), "family", 100))
        rows = csv.DictReader(io.StringIO(self.read("r.csv")))
        heap = {int(row["iteration"]): int(row["value"]) for row in rows if row["metric"] == "heap"}
        self.assertGreater(len(heap), 100)
        self.assertEqual(heap, {iteration: 1000 * iteration for iteration in heap})
        stacks = [line.rsplit(" ", 1) for line in self.read("r.folded").splitlines()]
        self.assertEqual(sum(int(weight) for _, weight in stacks), 1000)
        self.assertTrue(all(frames.startswith("main;") for frames, _ in stacks))

    def test_stacks_that_are_not_listed_still_count(self):
        result = self.leak()
        result["sites"][0]["stacks"][0]["slope"] = 70
        self.draw(result)
        self.assertRegex(self.read("r.folded"), r" 70\n.*\[other stacks\] 30\n$")

    def test_several_results_put_trouble_first(self):
        flat = self.measured("--", program("steady"), "idle", status=0)
        failed = self.measured("--", "false", status=4)
        skipped = {"format": 1, "verdict": "skipped", "reason": "no GPU"}
        (self.folder / "log.csv").write_text(
            "step,rss\n" + "".join(f"{i},{i}\n" for i in range(99))
        )
        fitted = self.memslope("fit", "log.csv", "--json", "result.json", status=1).result
        page = self.draw(skipped, flat, failed, fitted)
        self.assertIn("2 of 4 results need attention", page.text)
        self.assertIn(failed["reason"], page.text)
        rows = re.findall(r"^\| (in\d) \| \**(\w+)", self.read("r.md"), re.MULTILINE)
        expected = [("in2", "failed"), ("in3", "growing"), ("in1", "flat"), ("in0", "skipped")]
        self.assertEqual(rows, expected)

    def test_scan_has_a_bar_for_each_version(self):
        slopes = {"1.0": 0, "1.1": 50, "1.2": 100}
        versions = [
            {"version": name, "verdict": "growing" if slope else "flat", "slope": slope}
            for name, slope in slopes.items()
        ]
        versions.append({"version": "2.0", "verdict": "skipped", "slope": None, "reason": "broken"})
        boundaries = [{"kind": "introduced", "before": "1.0", "after": "1.1"}]
        scan = {"format": 1, "versions": versions, "boundaries": boundaries, "result": self.leak()}
        page = self.draw(scan)
        half, whole = (float(bar["width"][:-1]) for bar in page.with_class("rect", "bar bad"))
        self.assert_close(whole, 2 * half)
        for text in (page.text, self.read("r.md")):
            for words in ("introduced in 1.1", "it grows 50 per", "broken", "leak.c:"):
                self.assertIn(words, text)
        self.assertIn("in0,1.2,growing,,,100\n", self.read("r.csv"))
        table = [line for line in self.read("r.md").split("\n\n") if "| 1.2 |" in line][0]
        self.assertEqual(len({line.count("|") for line in table.splitlines()}), 1)

    def test_a_thousand_ranks_stay_small_and_the_odd_one_shows(self):
        result = self.measured("--", program("marks"), "phases", 9000)
        quiet = {"verdict": "flat", "slope": 0, "retained": 0, "peak": 0}
        first = result["ranks"][0]
        calm = {**first, "metrics": dict.fromkeys(first["metrics"], quiet)}
        result["ranks"] = [{**(first if i == 777 else calm), "rank": i} for i in range(1000)]
        result["phases"] = [{**one, "rank": i} for i in range(1000) for one in result["phases"]]
        result["environment"]["ranks"] = 1000
        page = self.draw(result)
        self.assertLess(len(self.read("r.html")), 200_000)
        self.assertEqual(len(page.with_class("rect", "bar bad")), 1)
        self.assertIn("rank 777: 10 B", page.text)

    def test_names_from_the_program_stay_text(self):
        result = self.measured("--", program("named"), HOSTILE, "\033[2J\n")
        site = result["sites"][0]
        site["entry"] = site["frames"][0]["function"] = site["stacks"][0]["frames"][0] = HOSTILE
        result["notes"] = ["\033]0;title\007\n# heading\uffff"]
        page = self.draw(result)

        self.assertIn(HOSTILE, page.text)
        self.assertNotIn("img", [tag for tag, _ in page.elements])
        figures = re.findall(r"<figure.*?</figure>", self.read("r.html"), re.DOTALL)
        self.assertGreaterEqual(len([ET.fromstring(figure) for figure in figures]), 3)

        prose = re.sub(r"(?ms)^(`{3,})text$.*?^\1$", "", self.read("r.md"))
        self.assertIn(r"&lt;img src=x onerror=a()&gt;&amp;\|\*b\*\[c\](d)@&#8203;e;\`\`\`", prose)
        self.assertNotRegex(prose, r"<img|(?<!\\)`|\n# heading")

        rows = list(csv.reader(io.StringIO(self.read("r.csv"))))
        self.assertEqual({len(row) for row in rows}, {7})
        self.assertIn("'" + HOSTILE, [row[1] for row in rows])
        depth = len(site["stacks"][0]["frames"])
        self.assertRegex(self.read("r.folded"), rf"^([^;\n]+;){{{depth - 1}}}[^;\n]+ 100\n$")
        self.assertNotRegex(self.memslope("report", "in0.json", status=0).stdout, "[\033\007]")

    def test_bad_files_are_refused_by_name(self):
        result = self.leak()
        self.refused("absent.json", "No such file")
        self.refused(self.save("new.json", {**result, "format": 2}), "format 2 is newer")
        self.refused(self.save("base.json", {"format": 1, "entries": []}), "is a baseline")
        self.refused(self.save("other.json", {"name": "x"}), "not a memslope result")
        wrong = replaced(result, ("sites", 0, "frames", 0, "line"), "7")
        self.refused(self.save("type.json", wrong), ".sites[0].frames[0].line is text", "a number")
        short = replaced(result, ("metrics", "heap", "series", "values"), [1])
        self.refused(self.save("short.json", short), ".metrics.heap.series has")
        (self.folder / "cut.json").write_text(json.dumps(result, indent=1)[:900].rpartition(",")[0])
        self.refused("cut.json", "cut off")

    def test_a_result_is_never_overwritten(self):
        result = self.leak()
        names = [self.save(name, result) for name in ("a.json", "b.json", "plain")]
        self.memslope("report", "--html", *names, status=2)
        self.memslope("report", "plain", "--csv", "./plain", status=2)
        self.memslope("report", "plain", "--csv", "x", "--html", "./x", status=2)
        for name in names:
            self.assertEqual(json.loads(self.read(name)), result)

    def test_no_damage_crashes_it(self):
        source = ("--source", __file__.replace("command/test_report.py", "programs/named.c"))
        result = self.measured(*source, "--", program("named"))
        chance = random.Random(7)
        damage = [None, -1, 1e308, "", "x", [], [None], {}, {"a": 1}, True]
        for path in chance.sample(list(places(result)), 120):
            value = chance.choice(damage)
            self.save("in.json", replaced(result, path, value))
            words = chance.choice([("report", *FORMATS), ("report",), ("bundle", "-o", "b.tgz")])
            done = subprocess.run(
                [MEMSLOPE, *words, "in.json"], cwd=self.folder, capture_output=True, check=False
            )
            self.assertIn(done.returncode, (0, 2), (path, value, words))


class CTestTest(CommandTest):
    def ctest(self, *options):
        tests = {"leaks": (program("named"), HOSTILE), "steady": (program("steady"), "idle")}
        lines = []
        for name, command in tests.items():
            words = (MEMSLOPE, "run", "--iterations", 256, "--", *command)
            lines.append(f"add_test({name} {' '.join(f'[==[{word}]==]' for word in words)})\n")
        (self.folder / "CTestTestfile.cmake").write_text("".join(lines))
        (self.folder / "DartConfiguration.tcl").write_text(f"BuildDirectory: {self.folder}\n")
        words = ["ctest", "--output-on-failure", *options]
        return subprocess.run(words, cwd=self.folder, capture_output=True, check=False).stdout

    def test_a_failing_test_shows_no_tags_without_a_dashboard(self):
        output = self.ctest()
        self.assertNotIn(b"<CTest", output)
        self.assertRegex(output, rb"HTML report: \S+html")

    def test_measurements_and_the_report_reach_the_dashboard(self):
        lines = self.ctest("-T", "Test").splitlines()
        self.assertEqual(sum(b"<CTest" in line for line in lines), 1)

        sent = {}
        for test in ET.parse(next(self.folder.glob("Testing/*/Test.xml"))).findall("*/Test"):
            values = test.iter("NamedMeasurement")
            sent[test.findtext("Name")] = {one.get("name"): one.findtext("Value") for one in values}
        self.assertEqual(sent["leaks"]["heap slope"], "100")
        self.assertEqual(sent["leaks"]["verdict"], "growing")
        self.assertGreater(len(sent["leaks"]["memslope report"]), 1000)
        self.assertEqual(sent["steady"]["heap slope"], "0")
        self.assertNotIn("memslope report", sent["steady"])
        (page,) = self.folder.glob("memslope-*.html")
        self.assertIn(HOSTILE, Page(page.read_text()).text)

    def test_a_script_under_ctest_gets_no_tags(self):
        run = self.measure("--iterations", 256, "--", program("named"), status=1)
        self.assertNotIn("CTestMeasurement", run.text)
        self.assertEqual(list(self.folder.glob("*.html")), [])


if __name__ == "__main__":
    main()
