"""Which changes a frozen study can take, and what each does to the work in hand."""

from collections.abc import Sequence

from workbench.records.errors import WorkbenchError
from workbench.records.rubric import Rubric
from workbench.study.lock import Change, Design, Lock
from workbench.study.study import Study

# What these decide cannot be undone once someone has answered. Until then, changing one draws afresh.
_FOUNDATIONS = (
    *("seed", "sample.sizes", "sample.strata", "sample.floor", "sample.cluster", "sample.development"),
    *("blinding.", "quality.key", "quality.practice", "quality.checks", "people.labelled_by", "contents of"),
)


def starts_afresh(study: Study, earlier: Design, changes: Sequence[Change]) -> bool:
    """Whether the sample and the rounds must be made again. Refuses if that would discard answers."""
    grown = study.protocol.sample.size - earlier.protocol.sample.size
    deep = [change.setting for change in changes if change.setting.startswith(_FOUNDATIONS)]
    if grown < 0:
        deep.append("a smaller sample.size")
    if _outline(earlier.rubric) != _outline(study.rubric):
        deep.append("the rubric's questions and labels")
    begun = any(each.answered + each.skipped for each in study.work.progress() if each.purpose != "pilot")
    if deep and begun:
        raise WorkbenchError(
            f"rating has begun, so an amendment cannot bring in a change to {deep[0]}. "
            "Undo that change, or start a new study."
        )
    return not begun and bool(deep or grown)


def check_roles(study: Study, earlier: Lock) -> None:
    """Nobody may take a role that their earlier one rules out."""
    people = study.protocol.people
    changes = (change for amendment in earlier.amendments for change in amendment.changes)
    developers = [name for change in changes if change.setting == "people.developers" for name in change.old]
    past = {
        name.casefold(): "a developer" for name in (*developers, *earlier.design.protocol.people.developers)
    }
    for each in study.work.progress():
        if each.purpose in ("rating", "adjudication") and each.answered:
            past[each.person.casefold()] = "a rater" if each.purpose == "rating" else "an adjudicator"
    roles = {
        "a rater": people.raters,
        "an adjudicator": people.adjudicators,
        "a developer": people.developers,
    }
    for role, names in roles.items():
        for name in names:
            if (was := past.get(name.casefold(), role)) != role:
                raise WorkbenchError(
                    f'study.toml, people: "{name}" has been {was}, and cannot become {role}.'
                )


def update_rounds(study: Study, earlier: Rubric) -> None:
    """Stop the lists of those who left, resume those of anyone who is back, and reword open rounds."""
    work, present = study.work, study.generations()
    live = [each for each in work.progress() if each.state != "closed"]
    gone = [each for each in live if each.person not in present]
    work.set_state([each for each in gone if each.purpose == "rating"], "stopped")
    work.set_state([each for each in gone if each.purpose != "rating"], "closed")
    work.set_state([each for each in live if each.person in present and each.state == "stopped"], "held")
    for each in work.rounds():
        if each.open and each.rubric.question_ids == earlier.question_ids:
            # A round may put words of its own before the rubric's instructions.
            own = each.rubric.instructions.removesuffix(earlier.instructions)
            reworded = study.rubric.but(instructions=own + study.rubric.instructions)
            rubric = each.rubric.but(questions=reworded.questions) if each.purpose == "feedback" else reworded
            study.store.write("UPDATE rounds SET rubric = ? WHERE id = ?", rubric.model_dump_json(), each.id)


def _outline(rubric: Rubric) -> object:
    return rubric.kind, [(question.id, list(question.labels)) for question in rubric.questions]
