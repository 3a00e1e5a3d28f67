"""An item as a Label Studio task."""

from collections.abc import Callable
from typing import Any

from workbench.records.citations import shown_lines
from workbench.records.item import Item
from workbench.records.rounds import Assignment
from workbench.records.rubric import Rubric
from workbench.screen import item_html


def view_data(item: Item, html: Callable[[Item], object] = item_html) -> dict[str, Any]:
    """Return the part of a task that is the same for every rater, and is most of the work."""
    return {"html": html(item), "lines": shown_lines(item)}


def task_data(
    item: Item, assignment: Assignment, rubric: Rubric, view: Callable[[Item], dict[str, Any]] = view_data
) -> dict[str, Any]:
    """Return all that Label Studio gets for one screen."""
    asked = {f"q{number}": name in assignment.questions for number, name in enumerate(rubric.question_ids)}
    asked["any"] = bool(assignment.questions)
    return {
        "assignment": assignment.opaque_id,
        **view(item.shown_in(assignment.order)),
        "questions": list(assignment.questions),
        # A config has no "if", only a Repeater, so a list of one element shows a question and [] hides it.
        "asks": {key: [True] if is_asked else [] for key, is_asked in asked.items()},
    }
