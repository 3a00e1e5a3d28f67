"""Who rates which item, in what order, with which hidden repeats and check items."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from random import Random

from workbench.records.item import Order
from workbench.study.study import Study
from workbench.study.work import Screen, Task

_OTHER_ORDER: dict[Order | None, Order | None] = {"ab": "ba", "ba": "ab", None: None}


def rating_screens(
    study: Study, items: Sequence[str], *, earlier: Sequence[Task] = (), name: str
) -> dict[str, list[Screen]]:
    """Each rater's screens, in their own order, so that every item ends up with enough ratings.

    `earlier` work counts where it was done, or where its rater is still in the study.
    """
    people = study.protocol.people
    holders: dict[str, set[str]] = defaultdict(set)
    for assignment, status, _ in earlier:
        if assignment.role == "primary" and (assignment.person in people.raters or status == "answered"):
            holders[assignment.item].add(assignment.person)
    shuffled = study.secret.shuffler(name, "items").sample(sorted(items), len(items))
    shares = share_out(shuffled, people.raters, people.ratings_per_item, holders, conflicts(study))

    screens: dict[str, list[Screen]] = {rater: [] for rater in people.raters}
    lean: Counter[str] = Counter()
    for item, raters in shares.items():
        for rater, order in _sides(raters, lean) if study.rubric.kind == "pairwise" else _no_sides(raters):
            screens[rater].append(Screen(item, study.rubric.question_ids, order))
    for rater, own in screens.items():
        study.secret.shuffler(name, rater).shuffle(own)
    return screens


def share_out(
    items: Sequence[str],
    people: Sequence[str],
    each: int,
    holders: Mapping[str, Collection[str]],
    barred: Mapping[str, Collection[str]],
) -> dict[str, list[str]]:
    """Whom to add to each item so that it has `each`, with even loads and even overlap between any two."""
    load: Counter[str] = Counter(person for item in items for person in holders.get(item, ()))
    overlap: Counter[frozenset[str]] = Counter()
    shares: dict[str, list[str]] = {}
    for item in items:
        team = list(holders.get(item, ()))
        shares[item] = []
        free = [person for person in people if person not in team and person not in barred.get(item, ())]
        while free and len(team) < each:
            chosen = min(free, key=lambda p: (load[p], sum(overlap[frozenset((p, q))] for q in team)))
            overlap.update(frozenset((chosen, other)) for other in team)
            load[chosen] += 1
            free.remove(chosen)
            team.append(chosen)
            shares[item].append(chosen)
    return shares


def conflicts(study: Study) -> dict[str, set[str]]:
    """By item, the people who wrote or reviewed it."""
    logins = {p: login.removeprefix("@").casefold() for p, login in study.protocol.people.logins.items()}
    involved = study.pool.logins() if logins else {}
    return {item: {p for p, login in logins.items() if login in who} for item, who in involved.items()}


def with_controls(
    own: Sequence[Screen], repeats: float, checks: Sequence[Screen], random: Random
) -> list[Screen]:
    """Mix check items in anywhere, and bring early items back late, when they are least remembered."""
    count = round(repeats * len(own))
    early = max(count, len(own) // 2)
    gap = (len(own) - early) // 2
    late = list(own[early + gap :])
    for screen in random.sample(own[:early], count):
        again = screen._replace(role="repeat", order=_OTHER_ORDER[screen.order])
        late.insert(random.randint(0, len(late)), again)
    mixed = [*own[: early + gap], *late]
    for check in checks:
        mixed.insert(random.randint(0, len(mixed)), check)
    return mixed


def _sides(raters: Sequence[str], lean: Counter[str]) -> list[tuple[str, Order | None]]:
    """Show half of an item's raters each order, giving `ab` to those who have seen it least."""
    ranked = sorted(raters, key=lambda rater: lean[rater])
    middle = ranked[len(ranked) // 2] if len(ranked) % 2 else None
    first = ranked[: len(ranked) // 2 + (middle is not None and lean[middle] <= 0)]
    lean.update({rater: 1 if rater in first else -1 for rater in raters})
    return [(rater, "ab" if rater in first else "ba") for rater in raters]


def _no_sides(raters: Sequence[str]) -> list[tuple[str, Order | None]]:
    return [(rater, None) for rater in raters]
