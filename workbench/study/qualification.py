"""Practice on keyed items, tried again on fresh ones until the rater reaches the pass mark."""

from collections.abc import Sequence

from workbench.records.rounds import Purpose, Round
from workbench.records.rubric import Rubric
from workbench.study.keys import Keyed, stored_key
from workbench.study.passages import explanation_passage
from workbench.study.study import Study
from workbench.study.work import Progress, Screen, Task

_PRACTICE = "**This is practice.** These answers are not part of the study. Afterwards you will see the key."
_FEEDBACK = (
    "**Your practice answers, beside the key.** Read each explanation and continue. If you reached the pass "
    "mark, the study follows. If not, you get more practice."
)


def qualify(study: Study, progress: Sequence[Progress]) -> None:
    """Move each rater whose rating is held one step on: to practice, to its key, or to the study."""
    for rater in {each.person for each in progress if each.state == "held"}:
        own = [each for each in progress if each.person == rater]
        tries = [each for each in own if each.purpose == "practice"]
        explained = [each for each in own if each.purpose == "feedback"]
        if any(each.state == "open" for each in (*tries, *explained)):
            continue
        if len(explained) < len(tries):
            _explain(study, tries[-1], len(tries))
        elif has_qualified(study, tries):
            study.work.set_state([each for each in own if each.state == "held"], "open")
        elif fresh := _practice_items(study, len(tries)):
            rubric = study.rubric.but(instructions=f"{_PRACTICE}\n\n{study.rubric.instructions}")
            screens = [Screen(keyed.item, tuple(keyed.answers)) for keyed in fresh]
            study.work.assign(_nth_round(study, "practice", len(tries) + 1, rubric).id, {rater: screens})
        else:
            study.work.set_state([each for each in own if each.state == "held"], "stopped")


def has_qualified(study: Study, tries: Sequence[Progress]) -> bool:
    quality = study.protocol.quality
    return not quality.practice or any(score(study, each) >= quality.pass_mark for each in tries)


def score(study: Study, practice: Progress) -> float:
    """The share of one try's questions that were answered as the key has them. A skip is wrong."""
    key = {keyed.item: keyed for keyed in stored_key(study)}
    marks = [
        _given(task).get(question) == right
        for task in study.work.tasks(practice.round, practice.person)
        for question, right in key[task.assignment.item].answers.items()
    ]
    return sum(marks) / len(marks)


def _practice_items(study: Study, tries_so_far: int) -> list[Keyed]:
    """Items whose key this rater has not seen, or none if there are too few left for a whole try."""
    size = study.protocol.quality.practice
    fresh = [keyed for keyed in stored_key(study) if keyed.use == "practice"][tries_so_far * size :]
    return fresh[:size] if len(fresh) >= size else []


def _explain(study: Study, practice: Progress, number: int) -> None:
    """Only now, with the answers closed, does the key go to the server."""
    key = {keyed.item: keyed for keyed in stored_key(study)}
    screens = [
        Screen(item, (), passage=explanation_passage(key[item], _given(task), study.rubric))
        for task in study.work.tasks(practice.round, practice.person)
        for item in [task.assignment.item]
    ]
    rubric = study.rubric.but(instructions=_FEEDBACK, evidence="optional", minutes=1)
    study.work.assign(_nth_round(study, "feedback", number, rubric).id, {practice.person: screens})


def _nth_round(study: Study, purpose: Purpose, number: int, rubric: Rubric) -> Round:
    rounds = study.work.rounds(purpose)
    return rounds[number - 1] if number <= len(rounds) else study.work.new_round(purpose, rubric)


def _given(task: Task) -> dict[str, str]:
    return task.answer.labels if task.answer else {}
