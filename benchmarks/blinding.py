"""What blinding leaves in real pull requests, and what a classifier can still tell.

    python -m benchmarks.blinding DATA

DATA holds AIDev's pull requests as descriptions.jsonl, with-diffs.jsonl and aidev/.
"""

import re
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

from benchmarks.measure import table
from workbench.blinding.audit import audit
from workbench.blinding.blinder import Blinder
from workbench.blinding.hits import MASK
from workbench.blinding.layout import layout_of, length_of
from workbench.blinding.probe import Leak, auc_with_interval, measured_features
from workbench.blinding.redactor import Redactor, blind_descriptions
from workbench.blinding.tells import Tells
from workbench.records.protocol import Blinding
from workbench.records.pull_request import Entry
from workbench.sources import read_source

FACTS = ("author_kind = agent", "agent = OpenAI_Codex", "agent = Copilot", "agent = Devin", "merged")
HEADING = re.compile(r"^#{1,6} .*", re.MULTILINE)
WORD = re.compile(r"[^\W\d_]+")


def main(data: Path) -> None:
    descriptions, with_diffs = read(data / "descriptions.jsonl"), read(data / "aidev")
    table(
        ("Pull requests", "Hidden fact", "Before", "Full view", "Diff only"),
        [
            *leaks("descriptions", descriptions, ["full"]),
            *leaks("with diffs", with_diffs, ["full", "diff-only"]),
        ],
    )
    known = {entry.id for entry in descriptions}
    others = {
        entry.id: entry for entry in (*read(data / "with-diffs.jsonl"), *with_diffs) if entry.id not in known
    }
    table(
        (
            "Pull requests",
            "Hidden fact",
            "Layout before",
            "Layout after",
            "Length",
            "Words kept by the style",
            "Of those outside headings",
        ),
        [*layout("descriptions", descriptions), unseen(descriptions, list(others.values()))],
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


def layout(name: str, entries: Sequence[Entry]) -> Iterator[tuple[str, ...]]:
    blinder = Blinder(Blinding(), Path())
    kept = words_kept(entries)
    for leak in audit(entries, map(blinder.item, entries), blinder, seed=0).leaks:
        if leak.fact in FACTS:
            results = (leak.layout_before, leak.layout_after, leak.length)
            yield f"{len(entries):,} {name}", leak.fact, *map(auc, results), *kept


def unseen(known: Sequence[Entry], others: Sequence[Entry]) -> tuple[str, ...]:
    """Fit the probes to one set and test them on another, which has too few agents to be split into folds."""
    blinder = Blinder(Blinding(), Path())
    sets = [[entry for entry in entries if entry.facts["agent"]] for entries in (known, others)]
    is_codex = [np.array([entry.facts["agent"] == "OpenAI_Codex" for entry in entries]) for entries in sets]
    raw = [[entry.pull_requests[0].change.body for entry in entries] for entries in sets]
    blind = [[blinder.item(entry).panels[0].content.body for entry in entries] for entries in sets]
    repositories = np.unique([entry.facts["repository"] for entry in sets[1]], return_inverse=True)[1]
    cells = []
    for measure, bodies in ((layout_of, raw), (layout_of, blind), (length_of, blind)):
        train, test = (measured_features(list(map(measure, texts))).matrix for texts in bodies)
        scores = LogisticRegression(class_weight="balanced").fit(train, is_codex[0]).decision_function(test)
        cells.append(auc(Leak(auc_with_interval(is_codex[1], scores, repositories, seed=0))))
    return f"{len(sets[1]):,} others", "agent = OpenAI_Codex", *cells, *words_kept(sets[1])


def words_kept(entries: Sequence[Entry]) -> tuple[str, str]:
    """Return the share of words that the plain style keeps, of those left once the tells are out.

    The second share leaves out the headings, since the style drops a template's on purpose.
    """
    tells = Tells()
    texts = []
    for entry in entries:
        redactor, body = Redactor(entry.pull_requests, tells), entry.pull_requests[0].change.body
        texts.append((redactor.hide(body, "prose"), *blind_descriptions([redactor], [body])))
    outside_headings = [(HEADING.sub("", before), after) for before, after in texts]
    return share_kept(texts), share_kept(outside_headings)


def share_kept(texts: Sequence[tuple[str, str]]) -> str:
    counted = [(Counter(WORD.findall(before)), Counter(WORD.findall(after))) for before, after in texts]
    kept = sum((before & after).total() for before, after in counted)
    return f"{kept / sum(before.total() for before, _ in counted):.1%}"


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
