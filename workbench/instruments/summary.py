"""How a run went: what failed and why, how far a panel's judges agreed, and what it took."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations
from pathlib import Path
from statistics import fmean, median
from typing import TYPE_CHECKING, Any, Self

import pandas as pd

from workbench.charts import count_chart
from workbench.instruments.journal import Call
from workbench.instruments.reply import FORMAT_FAILURES, Reply, Status
from workbench.records.base import Record
from workbench.records.rubric import Rubric

if TYPE_CHECKING:
    from altair import LayerChart


class Tally(Record):
    """What became of the calls to one instrument, or to one judge of a panel."""

    calls: int
    failed: int
    """Calls that left at least one question without a label."""
    format_failures: int
    failures: dict[Status, int]
    """Calls, by kind of failure. One call can fail in two ways, on two questions."""
    examples: dict[Status, str]
    median_seconds: float
    cost: float | None

    @classmethod
    def of(cls, replies: Iterable[Reply]) -> Self:
        replies = list(replies)
        faults = [{o.status: o.evidence for o in r.outcomes.values() if o.status != "ok"} for r in replies]
        costs = [reply.cost for reply in replies if reply.cost is not None]
        return cls(
            calls=len(replies),
            failed=sum(map(bool, faults)),
            format_failures=sum(any(status in FORMAT_FAILURES for status in fault) for fault in faults),
            failures=dict(Counter(status for fault in faults for status in fault).most_common()),
            examples={status: reason for fault in reversed(faults) for status, reason in fault.items()},
            median_seconds=median(reply.seconds or 0 for reply in replies),
            cost=sum(costs) if costs else None,
        )


@dataclass(frozen=True, eq=False)
class RunSummary:
    instrument: str
    fingerprint: str
    out: Path
    resumed: int
    """Calls whose answers came from this run's earlier, interrupted start."""
    discarded: int
    """Saved answers that were not used, because the instrument, the rubric or the items had changed."""
    rubric: Rubric = field(repr=False)
    replies: Mapping[Call, Reply] = field(repr=False)
    results: pd.DataFrame = field(repr=False)

    @property
    def items(self) -> int:
        return len({call.item for call in self.replies})

    @property
    def runs(self) -> int:
        return max(call.run for call in self.replies)

    @cached_property
    def tally(self) -> Tally:
        return Tally.of(self.replies.values())

    @cached_property
    def judges(self) -> dict[str, Tally]:
        """Empty unless the instrument is a panel."""
        replies = defaultdict(list)
        for reply in self.replies.values():
            for vote in reply.votes:
                replies[vote.judge].append(vote.reply)
        return {judge: Tally.of(said) for judge, said in replies.items()}

    @cached_property
    def judge_agreement(self) -> dict[str, float]:
        """For each question, the share of pairs of a panel's usable votes on one call that agree."""
        agreed = defaultdict(list)
        for reply in self.replies.values():
            for question in reply.outcomes:
                outcomes = (vote.reply.outcomes.get(question) for vote in reply.votes)
                for one, other in combinations((o.label for o in outcomes if o and o.label), 2):
                    agreed[question].append(one == other)
        return {question: fmean(pairs) for question, pairs in agreed.items()}

    @cached_property
    def labels(self) -> dict[str, dict[str, int]]:
        """How often each question that was taken on got each label."""
        rows = self.results[self.results.judge.isna()] if self.judges else self.results
        counts = Counter(zip(rows.question, rows.label, strict=True))
        return {
            question.id: {label: counts[question.id, label] for label in question.labels}
            for question in self.rubric.questions
            if (rows.question == question.id).any()
        }

    @property
    def not_taken_on(self) -> list[str]:
        return [question for question in self.rubric.question_ids if question not in self.labels]

    def to_dict(self) -> dict[str, Any]:
        return {
            "instrument": self.instrument,
            "fingerprint": self.fingerprint,
            "out": str(self.out),
            "items": self.items,
            "runs": self.runs,
            **self.tally.model_dump(),
            "resumed": self.resumed,
            "discarded": self.discarded,
            "labels": self.labels,
            "not_taken_on": self.not_taken_on,
            "judges": {judge: tally.model_dump() for judge, tally in self.judges.items()},
            "judge_agreement": self.judge_agreement,
        }

    def to_frame(self) -> pd.DataFrame:
        """The results table, as it was written."""
        return self.results.copy()

    def chart(self) -> "LayerChart":
        """The calls that were answered in full, beside each kind of failure."""
        counts = [("answered", self.tally.calls - self.tally.failed), *self.tally.failures.items()]
        return count_chart(pd.DataFrame(counts, columns=["outcome", "calls"]))

    def _repr_html_(self) -> str:
        tallies = {self.instrument: self.tally} | self.judges
        rows = {name: tally.model_dump(exclude={"examples"}) for name, tally in tallies.items()}
        return str(pd.DataFrame.from_dict(rows, orient="index").to_html())
