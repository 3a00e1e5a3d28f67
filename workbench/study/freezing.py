"""Drawing the sample and locking the design, for the first time or by amendment."""

from collections.abc import Sequence
from datetime import UTC, datetime

from workbench.calibration.planning import smallest_passing_size
from workbench.records.errors import WorkbenchError
from workbench.study.amendment import check_roles, starts_afresh, update_rounds
from workbench.study.drawing import check_people, draw_sample, eligible
from workbench.study.handout import advance
from workbench.study.keys import read_key, stored_key
from workbench.study.lock import Amended, Change, Design, Lock, refuse_changes
from workbench.study.rating import rating_screens, with_controls
from workbench.study.sample import read_sample, sample_hash, write_sample
from workbench.study.study import Study
from workbench.study.views import keep_views
from workbench.study.work import Screen


def freeze(study: Study, reason: str | None) -> list[Change]:
    """Returns what the amendment changed, if there was one. With nothing new to lock, nothing happens."""
    study.collect()
    before, study.design = study.design, Design.read(study.folder)
    try:
        with study.store.transaction():
            earlier = study.lock
            changes = earlier.design.changes_to(study.design) if earlier else []
            if earlier is None and reason is not None:
                raise WorkbenchError("there is nothing to amend before the freeze. Run it without --amend.")
            if not (reason and reason.strip()):
                refuse_changes(changes)
            if earlier is None or changes:
                check_people(study)
                lock = _amend(study, earlier, changes, reason) if earlier and reason else _begin(study)
                study.store.set("lock", lock.model_dump_json(indent=2) + "\n")
                _hand_out_rating(study)
    except BaseException:
        study.design = before
        raise
    study.write_lock_files()
    advance(study)
    return changes


def _begin(study: Study) -> Lock:
    _check_size(study)
    study.work.set_state(study.work.progress(), "closed")
    study.store.write("UPDATE rounds SET void = 1 WHERE purpose != 'pilot'")
    study.store.write("DELETE FROM sample")
    study.store.write("DELETE FROM keyed")
    key = read_key(study)
    keep_views(study, [entry for _, entry in key])
    study.store.write_each("INSERT INTO keyed VALUES (?, ?)", ((k.item, k.model_dump_json()) for k, _ in key))
    return _draw(study)


def _draw(study: Study) -> Lock:
    earlier = read_sample(study.store)
    ids = eligible(study, [keyed.item for keyed in stored_key(study)])
    sample = draw_sample(study, ids, earlier)
    new = {drawn.item for drawn in sample} - {drawn.item for drawn in earlier}
    keep_views(study, [study.pool.entry(item) for item in sorted(new)])
    write_sample(study.store, sample)
    return Lock(
        frozen_at=_now(),
        design=study.design,
        pool=len(study.pool),
        eligible=len({*ids, *(drawn.item for drawn in sample)}),
        sample_hash=sample_hash(study.store),
    )


def _amend(study: Study, earlier: Lock, changes: Sequence[Change], reason: str) -> Lock:
    check_roles(study, earlier)
    sample, exploratory = study.protocol.sample, earlier.exploratory
    if starts_afresh(study, earlier.design, changes):
        lock = _begin(study)
    else:
        update_rounds(study, earlier.design.rubric)
        grown = sample.size > earlier.design.protocol.sample.size
        lock = _draw(study) if grown else earlier
        exploratory |= grown and sample.size not in sample.sizes
    if lock.pool != earlier.pool:
        changes = [*changes, Change(setting="items in the pool", old=earlier.pool, new=lock.pool)]
    return lock.but(
        frozen_at=earlier.frozen_at,
        design=study.design,
        exploratory=exploratory,
        first_hash=earlier.first_hash or study.lock_hash,
        amendments=(*earlier.amendments, Amended(at=_now(), reason=reason.strip(), changes=tuple(changes))),
    )


def _check_size(study: Study) -> None:
    sample = study.protocol.sample
    if sample.sizes and sample.size not in sample.sizes:
        raise WorkbenchError(
            f"study.toml, sample.sizes: list every size, the first one ({sample.size}) included."
        )
    needed = smallest_passing_size(study.protocol, study.rubric)
    if needed is None:
        raise WorkbenchError(
            "study.toml, criteria: even a perfect instrument could not meet these, at any size."
        )
    if needed > max((sample.size, *sample.sizes)):
        raise WorkbenchError(
            f"study.toml, sample.size: with {sample.size} items even a perfect instrument could not pass. "
            f"It takes at least {needed}, and a real instrument many more: see `workbench plan`."
        )


def _hand_out_rating(study: Study) -> None:
    """Make a round for whatever ratings the sample still lacks. It opens to each rater as they qualify."""
    earlier = study.work.tasks_for("rating")
    name = f"rating after {len(earlier)}"
    screens = rating_screens(
        study, [each.item for each in read_sample(study.store)], earlier=earlier, name=name
    )
    if not any(screens.values()):
        return
    made = study.work.new_round("rating", study.rubric)
    checks = [
        Screen(k.item, study.rubric.question_ids, role="check") for k in stored_key(study) if k.use == "check"
    ]
    checked = {task.assignment.person for task in earlier}
    for rater, own in screens.items():
        theirs = checks if own and rater not in checked else []
        screens[rater] = with_controls(
            own, study.protocol.quality.repeats, theirs, study.secret.shuffler(made.id, rater)
        )
    study.work.assign(made.id, screens, "held")


def _now() -> datetime:
    return datetime.now(UTC).replace(microsecond=0)
