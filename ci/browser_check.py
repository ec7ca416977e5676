"""Checks what only a browser can tell of the HTML reports: how they are laid out and coloured."""

from __future__ import annotations

import html
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

Result = dict[str, Any]

LARGEST_PAGE = 2_000_000
WIDTHS = (1280, 360)
SCHEMES = {"light": 1, "dark": 0}  # Blink's preferredColorScheme
HOSTILE = "</title></svg><img src=x onerror=alert(1)><script>alert(2)</script>"

# A report allows no script, so this page holds each one in a frame and inspects it from outside.
INSPECTOR = """<!DOCTYPE html><body><script>
const luminance = colour => colour.match(/[\\d.]+/g).slice(0, 3)
  .map(v => v / 255).map(v => v <= 0.04045 ? v / 12.92 : ((v + 0.055) / 1.055) ** 2.4)
  .reduce((sum, v, i) => sum + v * [0.2126, 0.7152, 0.0722][i], 0.05);
const contrast = (a, b) => Math.max(luminance(a) / luminance(b), luminance(b) / luminance(a));
const overlap = (a, b) =>
  a.left < b.right - 1 && b.left < a.right - 1 && a.top < b.bottom - 2 && b.top < a.bottom - 2;

function* faults(view, dark) {
  const page = view.document, style = element => view.getComputedStyle(element);
  const all = selector => [...page.querySelectorAll(selector)];
  const width = page.documentElement.clientWidth, paper = style(page.body).backgroundColor;
  all("details").forEach(fold => fold.open = true);

  if ((luminance(paper) < 0.5) != dark) yield `the background is ${paper}`;
  if (page.documentElement.scrollWidth > width) yield "it scrolls sideways";
  if (page.querySelector("h1").getBoundingClientRect().top > 200) yield "the verdict is not first";
  if (all("script, img, [onerror]").length) yield "text became markup";
  if (view.performance.getEntriesByType("resource").length) yield "it fetched something";
  if (!all(".chart").length) yield "it has no chart";
  for (const label of all(".call span")) {
    const text = label.getBoundingClientRect(), box = label.parentNode.getBoundingClientRect();
    if (text.top < box.bottom - 1 && text.right > box.right) yield `cut off: ${label.textContent}`;
  }
  const texts = "h1, h2, p, li, td, th, dt, summary, .badge, .chart text, .call span";
  for (const element of all(texts)) {
    const box = element.closest(".call")?.querySelector("rect");
    const ink = element.tagName == "text" ? style(element).fill : style(element).color;
    if (contrast(ink, box ? style(box).fill : paper) < 4.5) yield `faint: ${element.textContent}`;
  }
  for (const chart of all(".chart")) {
    const labels = [...chart.querySelectorAll(":scope > text")]
      .map(label => [label.textContent, label.getBoundingClientRect()])
      .filter(([, box]) => box.width > 0);
    for (const [i, [text, box]] of labels.entries()) {
      if (box.left < 0 || box.right > width) yield `cut off: ${text}`;
      if (box.height < 11) yield `too small: ${text}`;
      if (labels.slice(i + 1).some(([, other]) => overlap(box, other))) yield `overlaps: ${text}`;
    }
  }
}

onload = () => {
  const dark = matchMedia("(prefers-color-scheme: dark)").matches, found = {};
  for (const frame of document.querySelectorAll("iframe"))
    found[frame.name] = [...new Set(faults(frame.contentWindow, dark))];
  document.body.textContent = JSON.stringify(found);
};
</script>
"""


def measure(build: Path, *command: str) -> Result:
    program = str(build / "harness/tests/programs" / command[0])
    words = ["run", "--iterations", "4096", "--json", "-", "--", program, *command[1:]]
    done = subprocess.run([str(build / "bin/memslope"), *words], capture_output=True, check=False)
    result: Result = json.loads(done.stdout)
    return result


def job(build: Path) -> Result:
    """It grows, with a limit that is near enough to be drawn."""
    program = str(build / "harness/tests/programs/unmarked/timed")
    words = ["job", "--memory-limit", "8MB", "--json", "-", "--", program, "leak"]
    done = subprocess.run([str(build / "bin/memslope"), *words], capture_output=True, check=False)
    result: Result = json.loads(done.stdout)
    return result


def many_ranks(growing: Result, flat: Result) -> Result:
    """No test machine runs 1,000 ranks, so two measured processes stand for them."""
    ranks = [{**(flat if i % 97 else growing)["ranks"][0], "rank": i} for i in range(1000)]
    phases = [{**phase, "rank": i} for i in range(1000) for phase in growing["phases"]]
    environment = {**growing["environment"], "ranks": 1000}
    return {**growing, "ranks": ranks, "phases": phases, "environment": environment}


def scan_of(growing: Result, flat: Result) -> Result:
    """Likewise for the versions of a library."""
    runs = {f"1.{i}.0": growing if 3 <= i < 9 else flat for i in range(12)}
    versions = [{**run["metrics"]["heap"], "version": name} for name, run in runs.items()]
    boundaries = [
        {"kind": "introduced", "before": "1.2.0", "after": "1.3.0"},
        {"kind": "fixed", "before": "1.8.0", "after": "1.9.0"},
    ]
    kept = {"result": growing, "result_version": "1.8.0"}
    return {"format": 1, "versions": versions, "boundaries": boundaries, **kept}


def draw_pages(build: Path, folder: Path) -> list[Path]:
    growing, flat = measure(build, "marks", "phases", "90000"), measure(build, "steady", "idle")
    bounded, hostile = measure(build, "steady", "cache", "300"), measure(build, "named", HOSTILE)
    pages = {
        "one": [growing],
        "suite": [growing, flat, bounded, hostile, measure(build, "leak", "descriptor", "1", "64")],
        "job": [job(build)],
        "scan": [scan_of(growing, flat)],
        "ranks": [many_ranks(growing, flat)],
    }
    for name, results in pages.items():
        paths = [folder / f"{name}{index}.json" for index in range(len(results))]
        for path, result in zip(paths, results):
            path.write_text(json.dumps(result))
        command = [build / "bin/memslope", "report", *paths, "--html", folder / f"{name}.html"]
        subprocess.run([str(word) for word in command], check=True)
    return [folder / f"{name}.html" for name in pages]


def browse(page: Path, scheme: str, *options: str) -> str:
    browser = os.environ.get("CHROMIUM") or shutil.which("chromium")
    if not browser:
        sys.exit("ci/browser: chromium is not on the PATH, and CHROMIUM is not set")
    with tempfile.TemporaryDirectory() as profile:
        flags = [
            "--headless",
            "--disable-gpu",
            "--disable-quic",
            "--no-first-run",
            "--disable-background-networking",
            "--disable-component-update",
            "--disable-sync",
            "--hide-scrollbars",
            f"--user-data-dir={profile}",
            f"--blink-settings=preferredColorScheme={SCHEMES[scheme]}",
            *(["--no-sandbox"] if os.geteuid() == 0 else []),
        ]
        command = [browser, *flags, *options, page.as_uri()]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def inspect(pages: list[Path], scheme: str) -> dict[str, list[str]]:
    inspector = pages[0].with_name("inspector.html")
    frames = [
        f'<iframe name="{page.stem}, {scheme}, {width} px" src="{page.name}" width="{width}">'
        "</iframe>"
        for page in pages
        for width in WIDTHS
    ]
    inspector.write_text(INSPECTOR + "\n".join(frames))
    shown = browse(inspector, scheme, "--allow-file-access-from-files", "--dump-dom")
    found = re.search(r"<body>(\{.*\})</body>", shown, re.DOTALL)
    faults: dict[str, list[str]] = (
        json.loads(html.unescape(found[1])) if found else {scheme: ["the inspection did not run"]}
    )
    return faults


def check_printed(page: Path) -> list[str]:
    printed = page.with_suffix(".pdf")
    browse(page, "light", "--no-pdf-header-footer", f"--print-to-pdf={printed}")
    sheets = len(re.findall(rb"/Type\s*/Page\b", printed.read_bytes()))
    faults = [] if 1 <= sheets <= 8 else [f"it prints on {sheets} sheets"]
    return faults + ([] if page.stat().st_size < LARGEST_PAGE else ["it is over 2 MB"])


def check(build: Path, folder: Path, with_screenshots: bool) -> int:
    pages = draw_pages(build, folder)
    findings = {f"{page.stem}, printed": check_printed(page) for page in pages}
    for scheme in SCHEMES:
        findings.update(inspect(pages, scheme))
        for page in pages if with_screenshots else []:
            picture = folder / f"{page.stem}-{scheme}.png"
            browse(page, scheme, "--window-size=1100,2200", f"--screenshot={picture}")
    for view, faults in sorted(findings.items()):
        print(f"{view}: {'; '.join(faults) or 'good'}")
    return 1 if any(findings.values()) else 0


def main() -> int:
    build = Path(sys.argv[1]).resolve()
    if len(sys.argv) > 2:
        folder = Path(sys.argv[2]).resolve()
        folder.mkdir(parents=True, exist_ok=True)
        return check(build, folder, with_screenshots=True)
    with tempfile.TemporaryDirectory() as scratch:
        return check(build, Path(scratch), with_screenshots=False)


if __name__ == "__main__":
    sys.exit(main())
