"""`workbench add`"""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from workbench.cli.options import HERE, AsJson, Day, StudyFolder
from workbench.cli.output import Output, progress, step
from workbench.records.errors import WorkbenchError

if TYPE_CHECKING:
    from workbench.records.pull_request import Entry
    from workbench.sources import Problem, SourceOptions
    from workbench.study.store.pool import Added

_SHOWN = 20


def add(
    *sources: str,
    since: Day = None,
    until: Day = None,
    git_range: Annotated[str | None, Parameter(name="--range")] = None,
    repository: str | None = None,
    replace: bool = False,
    fill: bool = False,
    partners: bool = False,
    api_url: str | None = None,
    cache: Path | None = None,
    folder: StudyFolder = HERE,
    as_json: AsJson = False,
) -> None:
    """Add pull requests to the pool. Adding one twice changes nothing.

    Parameters
    ----------
    sources
        GitHub URLs, owner/repo#n, owner/repo, a list of those as text or CSV, a git repository, an AIDev
        folder, JSON or JSON Lines.
    since
        Keep those created on or after this day (YYYY-MM-DD).
    until
        Keep those created on or before this day.
    git_range
        The commits to read from a git repository, such as v1.0..main.
    repository
        owner/repo for a git repository, in place of its origin's name.
    replace
        Put each in the place of the copy that the pool already has.
    fill
        Fetch from GitHub the diffs, checks, issues and related tests that the pool's pull requests lack.
    partners
        Fetch from GitHub a person's pull request for each agent's, of the same repository, size and weeks.
    api_url
        A GitHub Enterprise server's API.
    cache
        Where to keep GitHub's replies.
    """
    from workbench.sources import SourceOptions
    from workbench.study.study import Study

    if not (sources or fill or partners):
        raise WorkbenchError("name a source to add, such as a file, a clone or a pull request's URL.")
    study, output = Study.open(folder), Output(as_json)
    options = SourceOptions(since, until, git_range, repository, api_url, cache, notify=output.say)
    result: dict[str, object] = {}
    if sources:
        try:
            added = study.add_entries(_read(sources, options), replace=replace)
        except KeyboardInterrupt:
            output.say(f"Interrupted. The pool holds {len(study.pool):,}. The same command adds the rest.")
            raise
        _report_added(output, added, len(study.pool))
        result |= asdict(added)
    if fill:
        with progress("Filling gaps"):
            filled = study.fill(options)
        output.say(f"Filled gaps in {filled.replaced:,}.", style="bold")
        _warn(output, filled.problems, "could not be filled")
        result["filled"] = asdict(filled)
    if partners:
        with progress("Finding partners"):
            found = study.add_partners(options)
        output.say(f"Added {found.new:,} partners. The pool holds {len(study.pool):,}.", style="bold")
        _warn(output, found.problems, "got no partner")
        result["partners"] = asdict(found)
    warnings = study.make_up().warnings
    for warning in warnings:
        output.say(f"\nWarning: {warning}", style="yellow")
    output.print_json(result | {"pool": len(study.pool), "warnings": warnings})
    if study.lock:
        output.say("The study is frozen, so its sample stays as it is.")
    output.next_step(step("status" if study.lock else "preview", folder))


def _read(sources: Sequence[str], options: "SourceOptions") -> Iterator["Entry | Problem"]:
    from workbench.sources import read_source

    with progress("Reading") as report:
        found = (entry for source in sources for entry in read_source(source, options))
        for done, entry in enumerate(found, start=1):
            report(done, None)
            yield entry


def _report_added(output: Output, added: "Added", pool: int) -> None:
    if not (added.new or added.known or added.replaced or added.excluded):
        raise WorkbenchError(_listed("no pull request was found that could be added.", added.problems))
    others = {
        f"{'was' if added.known == 1 else 'were'} already there": added.known,
        f"{'was' if added.replaced == 1 else 'were'} replaced": added.replaced,
        f"{'stays' if added.excluded == 1 else 'stay'} excluded": added.excluded,
    }
    rest = "".join(f", and {count:,} {what}" for what, count in others.items() if count)
    output.say(f"Added {added.new:,}{rest}. The pool holds {pool:,}.", style="bold")
    if added.differing:
        output.say(
            f"{len(added.differing):,} of them, such as {added.differing[0]}, came before with other "
            "contents, in this command or an earlier one. The pool keeps the first copy. "
            "To take the last, pass --replace."
        )
    _warn(output, added.problems, "could not be added")


def _warn(output: Output, problems: Sequence[str], what: str) -> None:
    if problems:
        output.say(_listed(f"{len(problems):,} {what}:", problems), style="yellow")


def _listed(heading: str, problems: Sequence[str]) -> str:
    more = ["..."] if len(problems) > _SHOWN else []
    return "\n  ".join([heading, *problems[:_SHOWN], *more])
