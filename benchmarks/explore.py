"""The time of `workbench explore` and of its page, on 1,000 pull requests and eight instruments.

Give a source of real pull requests, which are repeated to make up the number. With none, each is made up,
with five files and 300 changed lines. The labels and the instruments are simulated.
"""

import shutil
import sys
import tempfile
from dataclasses import replace
from itertools import cycle
from pathlib import Path
from statistics import median

import numpy as np
from playwright.sync_api import sync_playwright

from benchmarks.measure import WORKBENCH, process, table
from tests.support.instruments import item, view
from tests.support.reported_study import V_MODEL
from tests.support.simulated import simulated_reference, simulated_results
from workbench.blinding.blinder import Blinder
from workbench.records.change import ChangedFile
from workbench.records.item import Item
from workbench.records.protocol import Blinding
from workbench.records.pull_request import Entry
from workbench.reference.folder import write_reference
from workbench.sources import read_source

REASON = "the change adds a test for this path but no unit test covers its new branch so it is build only"
FILTERS = (
    "tab=list&show=wrong",
    "tab=list&show=broken&instrument=large@3",
    "tab=list&question=module_unit&label=matched&said=build-only",
    "tab=list&fact=merged&value=true&show=unstable",
    "tab=list&search=return",
    "tab=list&search=words+that+are+nowhere",
)
# From the change of address to the frame that shows the list and its first pull request.
TIME_A_FILTER = """async (address) => {
  const shown = new Promise((done) => {
    new MutationObserver(done).observe(document.getElementById("answers"), { childList: true });
  });
  const start = performance.now();
  location.hash = address;
  await shown;
  await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  return (performance.now() - start) / 1000;
}"""


def views(source: str | None) -> list[Item]:
    if source:
        blinder = Blinder(Blinding(), Path())
        return [blinder.item(entry) for entry in read_source(source) if isinstance(entry, Entry)]
    patch = "@@ -0,0 +1,60 @@\n" + "\n".join(f"+    total_{n} = add(total, {n})  # carry" for n in range(60))
    return [item("", view(*(ChangedFile(path=f"src/part{n}.py", patch=patch) for n in range(5))))]


def write_inputs(folder: Path, source: str | None) -> list[Path]:
    """Write a set with 1,000 development PRs, and eight results with a reason for every answer."""
    reference = simulated_reference(1250, development=0.8, questions=V_MODEL, accuracy=0.9)
    shown = zip(reference.facts["item"], cycle(views(source)))
    items = {name: each.but(id=name) for name, each in shown}
    write_reference(replace(reference, items=items), folder / "v1")
    random, files = np.random.default_rng(0), []
    for number in range(8):
        name, version = ("small", "large")[number // 4], number % 4 + 1
        accuracy = 0.7 + 0.04 * version + 0.08 * (name == "large")
        results = simulated_results(reference, accuracy=accuracy, seed=number, instrument=f"{name}@{version}")
        results["evidence"] = [
            " ".join(words) for words in random.choice(REASON.split(), (len(results), 40)).tolist()
        ]
        call = results.groupby(["item", "run"]).ngroup()
        effort = random.lognormal(0, 0.5, call.max() + 1)[call]
        results["cost"] = (effort * version * (0.002, 0.011)[name == "large"]).round(6)
        results["seconds"] = (effort * (2 + number)).round(3)
        files.append(folder / f"{name}-{version}.csv")
        results.to_csv(files[-1], index=False)
    return files


def page_times(path: Path) -> list[list[object]]:
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.goto(path.as_uri())
        page.wait_for_selector(".ranking")
        opened = page.evaluate("performance.getEntriesByType('navigation')[0].domComplete / 1000")
        page.evaluate("location.hash = 'tab=list&search=nowhere'")
        page.wait_for_function(
            "() => /^(No PR fits|.* PRs?)$/.test(document.getElementById('count').textContent)"
        )
        searchable = page.evaluate("performance.now() / 1000")
        times = [
            median(each)
            for each in zip(
                *([page.evaluate(TIME_A_FILTER, f) for f in FILTERS] for _ in range(3)), strict=True
            )
        ]
    return [
        ["the page opens", opened, 1],
        ["the search has read every diff, in the background", searchable, ""],
        ["a filter answers, the median of six", median(times), 0.1],
        ["a filter answers, the slowest", max(times), 0.1],
    ]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        files = write_inputs(folder, sys.argv[1] if len(sys.argv) > 1 else None)
        out = folder / "explore.html"
        cost = process(*WORKBENCH, "explore", folder / "v1", *files, "--out", out, repeats=3)
        command = (
            f"the command ({cost.megabytes:,.0f} MB at its peak, a file of {out.stat().st_size / 1e6:.0f} MB)"
        )
        header = ["explore: 1,000 PRs × 4 questions × 8 instruments × 3 runs", "seconds", "target"]
        table(header, [[command, cost.seconds, 5], *page_times(out)])
