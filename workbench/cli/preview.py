"""`workbench preview`"""

from collections.abc import Iterator
from pathlib import Path

from workbench.cli.options import HERE, StudyFolder
from workbench.cli.output import Output, progress, step
from workbench.records.errors import WorkbenchError
from workbench.records.files import whole_file
from workbench.records.overwriting import refuse_overwriting

_SHOWN = 300
_BUFFER_BYTES = 2**20


def preview(
    *items: str, out: Path | None = None, tasks: Path | None = None, folder: StudyFolder = HERE
) -> None:
    """Write a page with each pull request's original beside the blind view that raters get.

    Parameters
    ----------
    items
        The pull requests to show. The default is up to 300 from across the pool.
    out
        The page to write. The default is preview.html in the study.
    tasks
        Write instead a JSON line for each item of the pool, with its id and exactly what Label Studio would
        get. It is for your eyes only.
    """
    from workbench.study.steps.task_lines import task_lines
    from workbench.study.study import Study

    refuse_overwriting([out, tasks])
    study, output = Study.open(folder), Output()
    if not (pool := study.pool.ids()):
        raise WorkbenchError("the pool is empty. Run: workbench add SOURCE")
    if tasks:
        _write_tasks(task_lines(study.state), len(pool), tasks)
        output.say(
            f"Wrote {len(pool):,} tasks to {tasks}. It names each pull request, so keep it from raters."
        )
    if out or items or not tasks:
        from workbench.study.steps.preview import write_preview

        evenly_spaced = [pool[n * len(pool) // _SHOWN] for n in range(_SHOWN)]
        ids = list(dict.fromkeys([study.pool.entry(item).id for item in items] or evenly_spaced))
        out = out or folder / "preview.html"
        write_preview(study.state, ids, out)
        output.say(
            f"Wrote {len(ids):,} of {len(pool):,} items, each beside its original: {out.resolve().as_uri()}"
        )
    output.next_step(
        step("status", folder) if study.lock else f"{step('audit', folder)}, then pilot or freeze"
    )


def _write_tasks(lines: Iterator[bytes], total: int, path: Path) -> None:
    with whole_file(path) as draft, draft.open("wb", buffering=_BUFFER_BYTES) as file:
        # The first line starts the helpers, which cannot be forked once the bar has started its thread.
        file.write(next(lines, b""))
        with progress("Blinding") as report:
            for done, line in enumerate(lines, start=2):
                file.write(line)
                report(done, total)
