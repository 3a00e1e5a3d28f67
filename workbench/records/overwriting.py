"""The rule that nothing we write replaces an input, or a part of a study or of a reference set."""

import os
import tomllib
from collections.abc import Iterable, Iterator
from pathlib import Path

from workbench.records.errors import WorkbenchError
from workbench.records.set_files import EVERY_FILE, FINAL, MANIFEST

_STUDY_FILES = ("study.toml", "protocol.lock", "preregistration.md")
_STUDY_STORE = ".workbench"


def refuse_overwriting(outputs: Iterable[Path | str | None], inputs: Iterable[object] = ()) -> None:
    """Refuse any output that would destroy something. Call it before the work that makes the outputs.

    An output of None was not asked for. An input that is not a path, such as a frame, is passed over.
    A study's or a reference set's own files are protected whether or not they are among the inputs.
    """
    read = [Path(each) for each in inputs if isinstance(each, str | os.PathLike)]
    written: list[Path] = []
    for output in outputs:
        if output is None:
            continue
        path = Path(output)
        if path.is_dir():
            raise WorkbenchError(f"{path}: this is a folder. Name a file.")
        if clash := _clash(Path(os.path.realpath(path)), read, written):
            raise WorkbenchError(f"{path} is {clash}, and this would overwrite it. Name another file.")
        written.append(path)


def _clash(path: Path, inputs: list[Path], other_outputs: list[Path]) -> str | None:
    """Say what the path already is, if it must not be written."""
    if _is_among(path, inputs):
        return "an input"
    if _is_among(path, other_outputs):
        return "another output"
    is_in_a_set = (path.parent / MANIFEST).is_file() and (path.parent / FINAL).is_file()
    if is_in_a_set and _is_among(path, (path.parent / name for name in EVERY_FILE)):
        return f"part of {path.parent.name}, a reference set"
    for folder in path.parents:
        if (folder / "study.toml").is_file() and (
            path.is_relative_to(folder / _STUDY_STORE) or _is_among(path, _files_of_study(folder))
        ):
            return f"part of {folder.name}, a study"
    return None


def _is_among(path: Path, others: Iterable[Path]) -> bool:
    """Compare the files too, since a link or another letter case can give one file two names."""
    return any(
        path == other.resolve() or (path.exists() and other.exists() and path.samefile(other))
        for other in others
    )


def _files_of_study(folder: Path) -> Iterator[Path]:
    """Yield the files that every study has, then those that its protocol names."""
    yield from (folder / name for name in _STUDY_FILES)
    try:
        protocol = tomllib.loads((folder / "study.toml").read_text(encoding="utf-8-sig"))
    except ValueError:
        # Whatever opens the study says what is wrong with it.
        return
    named = [protocol.get("rubric")]
    for table, key in (("quality", "key"), ("blinding", "tells")):
        if isinstance(protocol.get(table), dict):
            named.append(protocol[table].get(key))
    # A key may be named before the pilot that writes it.
    yield from (folder / name for name in named if isinstance(name, str) and (folder / name).is_file())
