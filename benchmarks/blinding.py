"""What blinding leaves in real pull requests, and what a classifier can still tell.

    python -m benchmarks.blinding DATA

DATA holds AIDev's pull requests as descriptions.jsonl, with-diffs.jsonl and aidev/.
"""

import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from benchmarks.measure import table
from workbench.blinding import MASK, Blinder
from workbench.blinding.audit import audit
from workbench.blinding.probe import Leak
from workbench.records.protocol import Blinding
from workbench.records.pull_request import Entry
from workbench.sources import read_source

FACTS = ("author_kind = agent", "agent = OpenAI_Codex", "agent = Copilot", "agent = Devin", "merged")


def main(data: Path) -> None:
    descriptions, with_diffs = read(data / "descriptions.jsonl"), read(data / "aidev")
    table(
        ("Pull requests", "Hidden fact", "Before", "Full view", "Diff only"),
        [
            *leaks("descriptions", descriptions, ["full"]),
            *leaks("with diffs", with_diffs, ["full", "diff-only"]),
        ],
    )
    table(("Author", "Descriptions", "With a mask"), masks(descriptions))


def read(source: Path) -> list[Entry]:
    return [entry for entry in read_source(str(source)) if isinstance(entry, Entry)]


def leaks(name: str, entries: Sequence[Entry], views: Sequence[str]) -> Iterator[tuple[str, ...]]:
    results = []
    for view in views:
        blinder = Blinder(Blinding.parse({"view": view}, where="view"), Path())
        result = audit(entries, map(blinder.item, entries), blinder, seed=0)
        results.append({leak.fact: leak for leak in result.leaks})
    for fact in FACTS:
        after = [auc(result[fact].after) for result in results] + ["no diffs"]
        yield f"{len(entries):,} {name}", fact, auc(results[0][fact].before), *after[:2]


def auc(leak: Leak) -> str:
    estimate = leak.auc
    return (
        "too few"
        if estimate.undefined
        else f"{estimate.value:.2f} ({estimate.low:.2f} to {estimate.high:.2f})"
    )


def masks(entries: Sequence[Entry]) -> Iterator[tuple[object, ...]]:
    blinder = Blinder(Blinding(), Path())
    for kind in ("human", "agent"):
        shown = [
            blinder.item(entry).model_dump_json() for entry in entries if entry.facts["author_kind"] == kind
        ]
        yield kind, len(shown), f"{sum(MASK in text for text in shown) / len(shown):.0%}"


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
