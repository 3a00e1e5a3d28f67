"""Signs that a table was read as its author did not mean it."""

import numpy as np

from workbench.records.errors import WorkbenchError
from workbench.tables.echo import counted
from workbench.tables.spellings import near_misses
from workbench.tables.stack import Stack

_MANY_BLANKS = 0.2
_MANY_QUESTIONS = 20
_ROWS_NAMED = 3


def doubt_blanks(stack: Stack) -> None:
    """Warn of each question on which empty cells leave over a fifth of the items without a comparison."""
    filled = stack["label"].filled
    if filled.all():
        return
    needed = 2 if "rater" in stack.columns else 1
    for code, question in enumerate(stack["question"].values()):
        rows = stack["question"].codes == code
        items = stack["item"].codes[rows]
        usable = np.bincount(items) >= needed
        lost = np.count_nonzero(usable & (np.bincount(items, weights=filled[rows]) < needed))
        if lost > _MANY_BLANKS * usable.sum():
            stack.warnings.append(
                f"Empty cells remove {lost:,} of the {usable.sum():,} items from {question}. "
                "If an empty cell is an answer, name it with --blank LABEL."
            )


def doubt_spellings(stack: Stack) -> None:
    """Warn of labels that look like typing slips, since each counts as a label of its own."""
    labels = stack["label"]
    for rare, meant in near_misses(dict(zip(labels.values(), labels.counts().tolist(), strict=True))):
        rows, others = np.flatnonzero(labels.holds(rare)), np.flatnonzero(labels.holds(meant))
        if not np.isin(stack["question"].codes[rows], stack["question"].codes[others]).any():
            continue
        one_rater = "rater" in stack.columns and np.ptp(stack["rater"].codes[rows]) == 0
        if one_rater or 10 * len(rows) <= len(others):
            places = "; ".join(stack.place(int(row)) for row in rows[:_ROWS_NAMED])
            more = f"; and {len(rows) - _ROWS_NAMED:,} more" if len(rows) > _ROWS_NAMED else ""
            stack.warnings.append(
                f'"{rare}" may be a typo for "{meant}", and counts as a label of its own ({places}{more}).'
            )


def refuse_prompts_as_questions(stack: Stack) -> None:
    """A column called `question` often holds each item's own text, rather than the rubric's question."""
    questions = stack["question"]
    if len(questions.names) > _MANY_QUESTIONS and len(np.unique(stack.key("item", "question"))) == len(
        np.unique(stack["item"].codes)
    ):
        raise WorkbenchError(
            f"{stack.tables[0].name}: it has {counted(len(questions.names), 'question')}, and no item has two. "
            "If they are the items' text, name the one question with --label QUESTION=COLUMN."
        )
