"""`add` and `preview --tasks`, as whole processes: on a large pool, and on one outsized pull request.

The code in the made-up pull requests is cut from Python's standard library.
To set this version beside another, with the median of three runs of each, taken in turn:

    python -m benchmarks.ingest PATH/TO/THE/OTHER/workbench [PULL-REQUESTS.jsonl]

A file's pull requests are repeated to make 5,000, in place of the made-up ones.
"""

import json
import random
import resource
import sys
import sysconfig
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import get_lexer_by_name

from benchmarks.measure import WORKBENCH, Cost, process, seconds, table
from workbench.screen.syntax import coloured

MB = 1_000_000
PARAGRAPH = (
    "## Summary\nRetry `fetch` when the server is busy, as @dana-k asked in #41. See https://example.org/guide.\n\n"
    "- Waits longer after each failure\n- Gives up after **five** tries\n\n```\n$ pytest -q\n12 passed\n```\n"
)
FOOTER = "\nFixes #7.\nLink to Devin run: https://app.devin.ai/sessions/0a\nRequested by: sam@poe.dev\n"

PullRequest = dict[str, Any]


class Run(NamedTuple):
    input_megabytes: float
    seconds: float
    cpu_seconds: float
    peak_megabytes: float


def main() -> None:
    table(
        ("Pull requests", "MB of input", "Seconds", "CPU seconds", "Peak MB, one process", "Target"),
        (
            (count, *ingest(ordinary(count)), target)
            for count, target in ((500, ""), (5_000, "30 s, 1,000 MB"))
        ),
    )
    outsized: list[tuple[str, int, Callable[[int], PullRequest]]] = [
        ("diff", 5 * MB, lambda size: pull_request(1, "", [patch(0, size)])),
        (
            "line",
            MB,
            lambda size: pull_request(1, "", [patch(0, size).replace("\n", " ").replace(" +", "\n+", 2)]),
        ),
        ("description", MB, lambda size: pull_request(1, PARAGRAPH * (size // len(PARAGRAPH)), [])),
    ]
    table(
        ("One outsized", "MB", "Seconds at a tenth", "Seconds", "Seconds at double"),
        (
            (name, size // MB, *(ingest([make(scaled)]).seconds for scaled in (size // 10, size, 2 * size)))
            for name, size, make in outsized
        ),
    )
    code, lexer = library()[: MB // 2], get_lexer_by_name("python")
    ours = seconds(lambda: coloured(code, "a.py"))
    theirs = seconds(lambda: highlight(code, lexer, HtmlFormatter(nowrap=True)))
    table(("Syntax colours", "Seconds", "Pygments"), [("0.5 MB of Python", ours, theirs)])


def beside(other: str, source: str | None = None) -> None:
    pool = list(repeated(Path(source), 5_000) if source else ordinary(5_000))
    # They take turns, so that a slow spell of the machine falls on both.
    turns = [[ingest(pool, program) for program in (WORKBENCH, (other,))] for _ in range(3)]
    rows = []
    for name, field in (("Seconds", "seconds"), ("CPU seconds", "cpu_seconds")):
        ours, theirs = (median(getattr(run, field) for run in runs) for runs in zip(*turns, strict=True))
        rows.append((name, ours, theirs, ours / theirs))
    table(("5,000 pull requests", "This version", "The other", "Ratio"), rows)


def ingest(pull_requests: Iterable[PullRequest], program: Sequence[str] = WORKBENCH) -> Run:
    with TemporaryDirectory() as scratch:
        study, source = Path(scratch, "study"), Path(scratch, "pull-requests.jsonl")
        with source.open("w", encoding="utf-8") as file:
            file.writelines(json.dumps(row) + "\n" for row in pull_requests)
        process(*program, "init", study)
        cpu_before = cpu_of_children()
        costs: list[Cost] = [
            process(*program, "add", source, "--study", study),
            process(*program, "preview", "--tasks", Path(scratch, "tasks.jsonl"), "--study", study),
        ]
        size = source.stat().st_size / MB
    return Run(
        input_megabytes=size,
        seconds=sum(cost.seconds for cost in costs),
        cpu_seconds=cpu_of_children() - cpu_before,
        peak_megabytes=max(cost.megabytes for cost in costs),
    )


def cpu_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def ordinary(count: int) -> Iterator[PullRequest]:
    """Diffs have a median of about 6 KB and a long tail."""
    draw = random.Random(0)
    for number in range(1, count + 1):
        sizes = [int(draw.lognormvariate(7.4, 1.2)) for _ in range(draw.randint(1, 6))]
        patches = [patch(draw.randrange(MB), size) for size in sizes]
        yield pull_request(number, PARAGRAPH * draw.randint(1, 12) + FOOTER * (number % 2), patches)


def repeated(source: Path, count: int) -> Iterator[PullRequest]:
    with source.open(encoding="utf-8") as file:
        rows = [json.loads(line) for line in file]
    for index in range(count):
        copy, place = divmod(index, len(rows))
        yield rows[place] | {"number": rows[place]["number"] + copy * 1_000_000}


def pull_request(number: int, body: str, patches: list[str]) -> PullRequest:
    return {
        "repository": f"team{number % 300}/tool{number % 300}",
        "number": number,
        "title": f"[WIP] Retry busy servers (#{number})",
        "body": body,
        "files": [{"path": f"src/part{number}/file{n}.py", "patch": text} for n, text in enumerate(patches)],
        "author": f"person-{number % 900}",
        "agent": "Devin" if number % 2 else None,
        "merged": number % 3 > 0,
    }


def patch(start: int, size: int) -> str:
    code = library() * (1 + (start + size) // len(library()))
    lines = code[start : start + size].split("\n")
    return "@@ -1 +1 @@\n" + "\n".join("+++- "[n // 4 % 5] + line for n, line in enumerate(lines))


@cache
def library() -> str:
    modules = sorted(Path(sysconfig.get_path("stdlib")).glob("*.py"))
    return "".join(module.read_text(encoding="utf-8") for module in modules)


if __name__ == "__main__":
    if sys.argv[1:]:
        beside(*sys.argv[1:])
    else:
        main()
