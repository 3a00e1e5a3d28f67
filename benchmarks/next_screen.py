"""From pressing Submit to the next pull request painted, in Chromium.

python -m benchmarks.next_screen [SOURCE]

The default is the example's, which are all small.
"""

import shutil
import sys
import tempfile
from pathlib import Path
from statistics import median

from playwright.sync_api import CDPSession, sync_playwright

from benchmarks.measure import table
from tests.support.rater_pages import RaterPage
from tests.support.served_studies import Bench
from workbench.blinding.blinder import Blinder
from workbench.labelling.studio.connection import connect
from workbench.records.item import Item
from workbench.records.protocol import Blinding
from workbench.records.pull_request import Entry
from workbench.records.rubric import Rubric, rubric_path
from workbench.records.shipped import EXAMPLE
from workbench.sources import read_source

SCREENS = 15
# A rater reads for far longer than this, and the page loads the next screen meanwhile.
READING_MS = 1000

# Timed inside the page, so that the driver's own delays are left out. The second frame follows the paint.
SUBMIT = """async () => {
  const frame = () => new Promise(requestAnimationFrame);
  const [start, before] = [performance.now(), document.body.dataset.screen];
  document.getElementById("submit").click();
  while (document.body.dataset.screen === before) await frame();
  await frame();
  await frame();
  return (performance.now() - start) / 1000;
}"""


def main(source: str, home: Path) -> None:
    blinder = Blinder(Blinding(), Path())
    items = sorted((blinder.item(one) for one in read_source(source) if isinstance(one, Entry)), key=size)
    middle = (len(items) - SCREENS) // 2
    at_budget = [item for item in items if size(item) > 0.9 * Blinding().budget] or items[-1:]
    cases = [("Typical", items[middle : middle + SCREENS], 0.1), ("Largest", at_budget, 0.3)]
    with connect(home) as studio, sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page(
            viewport={"width": 1440, "height": 900}
        )
        devtools = page.context.new_cdp_session(page)
        devtools.send("Performance.enable", {"timeDomain": "threadTicks"})

        def row(name: str, shown: list[Item], target: float) -> tuple[object, ...]:
            bench = Bench(home, studio, lambda item: shown[int(item.rpartition("#")[2]) % len(shown)])
            bench.hand_out("rater", SCREENS + 1, rubric=Rubric.from_toml(rubric_path("v-model")))
            rater = RaterPage(page, bench.link("rater"))
            rater.accept()
            times, cpu = [], []
            for _ in range(SCREENS):
                page.keyboard.type("1234")
                page.wait_for_timeout(READING_MS)
                before = cpu_seconds(devtools)
                times.append(page.evaluate(SUBMIT))
                cpu.append(cpu_seconds(devtools) - before)
            return name, round(median(map(size, shown))), median(times), max(times), target, median(cpu)

        headings = ("Pull requests", "Characters", "Median (s)", "Slowest", "Target", "Page's CPU (s)")
        table(headings, (row(*case) for case in cases))


def cpu_seconds(devtools: CDPSession) -> float:
    """Return the CPU time of the page's main thread so far. Other work on the machine changes it little."""
    metrics = devtools.send("Performance.getMetrics")["metrics"]
    return float(next(metric["value"] for metric in metrics if metric["name"] == "TaskDuration"))


def size(item: Item) -> int:
    view = item.panels[0].content
    return len(view.body) + sum(len(file.patch or "") for file in view.files)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(sys.argv[1] if sys.argv[1:] else str(EXAMPLE / "pull-requests.jsonl"), Path(scratch))
