"""Ending a round."""

from collections.abc import Sequence

from workbench.records.errors import WorkbenchError
from workbench.records.rounds import Purpose
from workbench.study.study import Study
from workbench.study.work import Progress


def finish(study: Study, purposes: Sequence[Purpose], *, force: bool) -> None:
    """Close every list of these purposes. Closing is final, so unfinished work stops it unless forced."""
    from workbench.study.serving import close_and_check

    study.collect()
    lists = [each for each in study.work.progress() if each.purpose in purposes]
    if (unfinished := [each for each in lists if each.left and each.state in ("held", "open")]) and not force:
        raise WorkbenchError(
            f"{', '.join(map(_left, unfinished))}. Wait for them, or pass --force to close the round and "
            "count that work as missing."
        )
    close_and_check(study, lists, force=force)


def _left(each: Progress) -> str:
    return f"{each.person} has {each.left} left in {each.round}"
