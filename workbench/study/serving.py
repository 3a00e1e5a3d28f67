"""The study's side of a running Label Studio."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from workbench.records.errors import WorkbenchError
from workbench.records.item import Item
from workbench.records.rounds import Answer
from workbench.studio import Hosting, Studio, base_url, connect
from workbench.study.handout import advance, close, open_worklists, worklists
from workbench.study.study import Study
from workbench.study.work import Progress
from workbench.wire.journal import read_journal
from workbench.wire.roster import Worklist

_POLL_SECONDS = 0.2
# Moving people on reads every list, so a busy study does it less often.
_REST_PER_SECOND_OF_WORK = 10


class Serving:
    """A study whose links work. Call `keep_up` or `run` to collect answers and move people on."""

    def __init__(self, study: Study, studio: Studio) -> None:
        self._study, self._studio = study, studio
        self._pushed: set[tuple[str, str]] = set()
        self._seen: object = None

    def keep_up(self) -> bool:
        """Collect, and push whatever has become due. Returns whether anything had happened."""
        study = self._study
        if not self._studio.alive:
            raise WorkbenchError("Label Studio stopped. No answer was lost. Run `workbench serve` again.")
        version = study.store.version()
        arrived, _ = read_journal(study.home, study.store.setting("journal cursor") or 0)
        if version == self._seen and not arrived:
            return False
        self._seen = version
        study.reload()
        advance(study)
        for worklist in open_worklists(study):
            if (key := (worklist.project, worklist.round.model_dump_json())) not in self._pushed:
                self._studio.push(worklist, shown_items(study, worklist), _answers(study, worklist))
                self._pushed.add(key)
        return True

    def run(self, on_change: Callable[[], None] = lambda: None) -> None:
        """Keep up until interrupted."""
        while True:
            start = time.process_time()
            if self.keep_up():
                on_change()
            time.sleep(_POLL_SECONDS + min(2, _REST_PER_SECOND_OF_WORK * (time.process_time() - start)))


@contextmanager
def serve(study: Study, hosting: Hosting | None) -> Iterator[Serving]:
    if not study.work.rounds():
        raise WorkbenchError(
            "no rating opens before the freeze. Run `workbench freeze`, or first `workbench pilot 10`."
        )
    with connect(study.home, hosting, serving=True) as studio:
        serving = Serving(study, studio)
        serving.keep_up()
        try:
            yield serving
        finally:
            study.collect()


def close_and_check(study: Study, lists: Sequence[Progress], *, force: bool) -> None:
    """Close lists, and confirm that Label Studio holds the same answers as the study."""
    close(study, lists)
    here = [
        each for each in lists if each.answered + each.skipped and not study.labelled_elsewhere(each.person)
    ]
    if force or not here or base_url(study.home) is None:
        return
    with connect(study.home) as studio:
        differences = [
            line for each in worklists(study, here) for line in studio.check(each, _answers(study, each))
        ]
    if differences:
        raise WorkbenchError(
            "\n  ".join(["Label Studio and the study's own record differ:", *differences[:10]])
            + "\nThe study holds every answer that was acknowledged. To go on with that, pass --force."
        )


def shown_items(study: Study, worklist: Worklist) -> Callable[[str], Item]:
    """Look up an item as it stands on this list's screens, with any passage beside it."""
    passages = study.work.passages(worklist.round.id, worklist.person)

    def shown(name: str) -> Item:
        item = study.kept_item(name)
        return item.but(panels=(passages[name], *item.panels)) if name in passages else item

    return shown


def _answers(study: Study, worklist: Worklist) -> dict[str, Answer]:
    tasks = study.work.tasks(worklist.round.id, worklist.person)
    return {task.assignment.opaque_id: task.answer for task in tasks if task.answer}
