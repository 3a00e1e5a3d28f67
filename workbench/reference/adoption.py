"""A reference set from labels that were made elsewhere."""

from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import pandas as pd

from workbench.records.criterion import DEFAULT_CRITERIA
from workbench.records.errors import WorkbenchError
from workbench.records.protocol import People, Protocol, Sample, read_protocol
from workbench.records.rubric import Rubric
from workbench.reference.adopted_facts import adopted_facts
from workbench.reference.final_labels import decide_final_labels
from workbench.reference.folder import require_empty, write_reference
from workbench.reference.inferred_rubric import infer_rubric
from workbench.reference.manifest import LabelledBy, Manifest, RoundSummary
from workbench.reference.pseudonyms import assign_pseudonyms, under_pseudonyms
from workbench.reference.reference_set import LABEL_COLUMNS, ReferenceSet
from workbench.tables import Echo, Shape, Sources, read_facts, read_final, read_labels

ROUND = "adopted"


@dataclass(frozen=True, eq=False)
class Adoption:
    reference: ReferenceSet
    read: tuple[Echo, ...]
    notes: tuple[str, ...]
    """What was decided, inferred or left out on the way."""
    pseudonyms: dict[str, str]
    """By rater. The set holds only the pseudonyms."""
    unbacked: int
    """Final labels that were left out because no rater labelled that item and question."""
    unresolved: int
    """Questions of items on which the raters split and nothing settled it."""

    def to_frame(self) -> pd.DataFrame:
        """For each question, how many items were decided in each way, and how many have no final label."""
        final, questions = self.reference.final, list(self.reference.manifest.rubric.question_ids)
        counts = pd.crosstab(final["question"], final["decided_by"]).reindex(questions, fill_value=0)
        counts["none"] = len(self.reference.facts) - counts.sum(axis=1)
        return counts.rename_axis(columns=None)

    def to_dict(self) -> dict[str, Any]:
        return {
            "folder": str(self.reference.folder),
            "hash": self.reference.hash,
            "items": len(self.reference.facts),
            "final_labels": len(self.reference.final),
            "unbacked": self.unbacked,
            "unresolved": self.unresolved,
            "questions": self.to_frame().to_dict("index"),
            "flow": self.reference.manifest.flow,
            "pseudonyms": self.pseudonyms,
            "read": [echo.to_dict() for echo in self.read],
            "notes": list(self.notes),
        }

    def __repr__(self) -> str:
        return "\n".join([f"Adopted into {self.reference.folder}", self.to_frame().to_string(), *self.notes])

    def _repr_html_(self) -> str:
        return str(self.to_frame().to_html(border=0))


def adopt(
    out: Path | str,
    *,
    labels: Sources | None = None,
    final: Sources | None = None,
    facts: Sources | None = None,
    protocol: Path | str | None = None,
    labelled_by: LabelledBy | None = None,
    **shape: Any,
) -> Adoption:
    """Seal raters' labels, final labels or both, marked as not preregistered, blind or randomly sampled.

    Further keywords are the fields of `workbench.tables.Shape`, such as `item="ID"`.
    """
    require_empty(Path(out))
    columns = Shape(**shape)
    stated, rubric = read_protocol(Path(protocol)) if protocol else (None, None)
    known = None if facts is None else read_facts(facts, columns)
    about = known.frame if known else None
    rated = None if labels is None else read_labels(labels, columns, rubric, facts=about)
    given = None if final is None else read_final(final, columns, rubric, facts=about)
    if not (sampled := rated or given):
        raise WorkbenchError("there is nothing to adopt. Give --labels, --final or both.")

    ratings = _as_text(rated.frame) if rated else pd.DataFrame(columns=LABEL_COLUMNS[:4], dtype="str")
    decided = decide_final_labels(ratings, _as_text(given.frame) if given else None)
    items = sorted({*sampled.frame["item"].cat.categories, *sampled.unlabelled})
    pseudonyms = assign_pseudonyms(ratings)
    public = _public_protocol(stated or _default_protocol(len(items)), pseudonyms, labelled_by)
    sealed_facts, fact_notes = adopted_facts(items, about, public)
    rubric = rubric or infer_rubric(pd.concat([ratings, decided.final]))
    complete = decided.final["item"].value_counts() == len(rubric.questions)
    manifest = Manifest(
        sealed_at=datetime.now(UTC).replace(microsecond=0),
        protocol=public,
        rubric=rubric,
        rounds=_rounds(ratings, pseudonyms),
        flow={
            "in the files": len(decided.unrated.union(items)),
            "adopted": len(items),
            "with every final label": int(complete.sum()),
        },
        labelled_by=labelled_by or _stated_labeller(stated),
        sampling="unknown",
        blinding="unknown",
        independence="unknown",
    )
    reference = ReferenceSet(manifest, sealed_facts, _sealed_labels(ratings, pseudonyms), decided.final)
    return Adoption(
        reference=write_reference(reference, out),
        read=tuple(table.echo for table in (rated, given, known) if table),
        notes=(*decided.notes, *fact_notes, *([] if stated else _inferences(rubric))),
        pseudonyms=pseudonyms,
        unbacked=decided.unbacked,
        unresolved=decided.unresolved,
    )


def _as_text(frame: pd.DataFrame) -> pd.DataFrame:
    return frame.astype(dict.fromkeys(frame.select_dtypes("category").columns, "str"))


def _default_protocol(items: int) -> Protocol:
    return Protocol(
        title="Adopted labels", rubric="inferred", sample=Sample(size=items), criteria=DEFAULT_CRITERIA
    )


def _public_protocol(
    protocol: Protocol, pseudonyms: dict[str, str], labelled_by: LabelledBy | None
) -> Protocol:
    developers = {person.casefold() for person in protocol.people.developers}
    if both := [rater for rater in pseudonyms if rater.casefold() in developers]:
        raise WorkbenchError(
            f'"{both[0]}" gave labels, but the protocol names them as a developer, who may not rate. '
            "Leave their labels out."
        )
    people = People(
        raters=tuple(pseudonyms.values()), resolve="majority", labelled_by=protocol.people.labelled_by
    )
    return protocol.but(
        people=people.but(labelled_by=labelled_by) if labelled_by not in (None, "unknown") else people,
        contact=Protocol.model_fields["contact"].default,
        rubric=Path(protocol.rubric).name,
    )


def _stated_labeller(protocol: Protocol | None) -> LabelledBy:
    if protocol and "labelled_by" in protocol.people.model_fields_set:
        return protocol.people.labelled_by
    return "unknown"


def _rounds(ratings: pd.DataFrame, pseudonyms: dict[str, str]) -> tuple[RoundSummary, ...]:
    people, items = tuple(pseudonyms.values()), ratings["item"].nunique()
    return (RoundSummary(id=ROUND, purpose="rating", people=people, items=items),) if people else ()


def _sealed_labels(ratings: pd.DataFrame, pseudonyms: dict[str, str]) -> pd.DataFrame:
    labels = under_pseudonyms(ratings, pseudonyms).sort_values(["item", "question", "rater"])
    return labels.assign(round=ROUND, purpose="rating", role="primary", status="answered")


def _inferences(rubric: Rubric) -> list[str]:
    notes = ["With no --protocol, the criteria are the default and every question is nominal."]
    return notes + [
        f'"{question.not_applicable}" is taken to mean that {question.id} does not apply.'
        for question in rubric.questions
        if question.not_applicable
    ]
