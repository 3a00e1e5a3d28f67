"""Handing out the questions on which raters did not agree."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import cycle

from workbench.records.errors import WorkbenchError
from workbench.records.item import Order
from workbench.study.closing import finish
from workbench.study.handout import advance
from workbench.study.passages import votes_passage
from workbench.study.rating import conflicts, share_out
from workbench.study.resolution import Resolution, resolve
from workbench.study.study import Study
from workbench.study.work import Screen

_INSTRUCTIONS = (
    "**You decide where the raters did not agree.** You see what they saw, and their votes, which are "
    "anonymous and in a new order on each screen. Apply the definitions yourself: you may choose a label "
    "that nobody voted for."
)


@dataclass(frozen=True)
class Disputes:
    settled: int
    """Questions that already have their final label."""
    questions: int
    items: int


def adjudicate(study: Study, *, force: bool) -> Disputes:
    study.require_frozen()
    finish(study, ("practice", "feedback", "rating"), force=force)
    with study.store.transaction():
        resolution = resolve(study)
        _hand_out(study, resolution)
    advance(study)
    disputes = resolution.disputes
    return Disputes(len(resolution.final), sum(map(len, disputes.values())), len(disputes))


def _hand_out(study: Study, resolution: Resolution) -> None:
    judges = study.protocol.people.deciders
    lists = [each for each in study.work.progress("adjudication") if each.state == "open"]
    in_hand = {assignment.item for each in lists for assignment in study.work.assignments(each)}
    if not (items := sorted(resolution.disputes.keys() - in_hand)):
        return
    shares = share_out(items, judges, 1, {}, conflicts(study))
    if stranded := [item for item in items if not shares[item]]:
        raise WorkbenchError(
            f"nobody can adjudicate {stranded[0]}{' and others' * (len(stranded) > 1)}. Add an adjudicator "
            'who did not write or review it to study.toml, then run: workbench freeze --amend "REASON"'
        )
    rubric = study.rubric.but(instructions=f"{_INSTRUCTIONS}\n\n{study.rubric.instructions}")
    made = study.work.new_round("adjudication", rubric)
    screens: dict[str, list[Screen]] = {judge: [] for judge in judges}
    orders = _orders(study, items, made.id)
    for item in study.secret.shuffler(made.id).sample(items, len(items)):
        questions = rubric.reordered_ids(resolution.disputes[item], orders.get(item))
        votes = [vote.shown_in(orders.get(item), rubric) for vote in resolution.votes[item]]
        shuffled = study.secret.shuffler(made.id, "votes", item).sample(votes, len(votes))
        screens[shares[item][0]].append(
            Screen(item, questions, orders.get(item), passage=votes_passage(shuffled, questions, rubric))
        )
    study.work.assign(made.id, screens)


def _orders(study: Study, items: Sequence[str], name: str) -> dict[str, Order]:
    """Half of the pairs each way round, since a pool often has the worker on one side throughout."""
    if study.rubric.kind != "pairwise":
        return {}
    random = study.secret.shuffler(name, "sides")
    both: list[Order] = ["ab", "ba"]
    return dict(zip(random.sample(items, len(items)), cycle(random.sample(both, 2))))
