"""A reference set's sealed folder."""

import csv
import io
import json
import os
import shutil
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.csv

from workbench.records.errors import WorkbenchError
from workbench.reference.credentials import refuse_credentials
from workbench.reference.hashes import content_hash, file_hash, with_unix_lines
from workbench.reference.manifest import FORMAT, Manifest
from workbench.reference.reference_set import FINAL_COLUMNS, LABEL_COLUMNS, ReferenceSet
from workbench.reference.sealed_items import SealedItems, item_lines
from workbench.tables.formulas import unguard_formulas
from workbench.tables.writing import csv_text

MANIFEST = "manifest.json"
ITEMS = "items.jsonl"
FACTS = "facts.csv"
LABELS = "labels.csv"
FINAL = "reference.csv"
BUGS = "bugs.csv"

_NUMBERS = {FACTS: ("weight",), LABELS: ("seconds", "position"), FINAL: ()}
_RESTORE = "Restore it from version control, or seal a new set."


def write_reference(reference: ReferenceSet, folder: Path | str, *, items: bool = True) -> ReferenceSet:
    """Seal a set into a new or empty folder, whole or not at all, and give it back as it now opens."""
    folder = Path(folder)
    require_empty(folder)
    refuse_credentials(reference, items=items)
    files = {
        FACTS: csv_text(reference.facts).encode(),
        LABELS: csv_text(reference.labels.reindex(columns=list(LABEL_COLUMNS))).encode(),
        FINAL: csv_text(reference.final.reindex(columns=list(FINAL_COLUMNS))).encode(),
    }
    if reference.bugs is not None:
        files[BUGS] = csv_text(reference.bugs).encode()
    if items and reference.items:
        files[ITEMS] = item_lines(reference.items.values())
    files = {name: with_unix_lines(data) for name, data in files.items()}
    manifest = reference.manifest.but(files={name: file_hash(data) for name, data in files.items()})
    stated = manifest.model_dump(mode="json", exclude_none=True)
    sealed = json.dumps(stated | {"hash": content_hash(stated)}, indent=2, ensure_ascii=False)
    _write_whole(folder, files | {MANIFEST: f"{sealed}\n".encode()})
    return open_reference(folder)


def open_reference(folder: Path | str) -> ReferenceSet:
    """Open a sealed set, and refuse it if any sealed file has changed."""
    folder = Path(folder)
    stated = read_manifest(folder)
    if changed := changed_files(folder, stated):
        raise WorkbenchError(f"{folder / changed[0]}: it was changed or removed after sealing. {_RESTORE}")
    seal = stated.pop("hash")
    manifest = Manifest.parse(stated, where=str(folder / MANIFEST))
    facts, labels, final = (_read_frame(folder / name, numbers) for name, numbers in _NUMBERS.items())
    protocol_hash = content_hash({key: stated[key] for key in ("protocol", "rubric")})
    bugs = _read_frame(folder / BUGS, ()) if BUGS in manifest.files else None
    reference = ReferenceSet(
        manifest, facts, labels, final, bugs=bugs, folder=folder, hash=seal, protocol_hash=protocol_hash
    )
    return replace(reference, items=SealedItems(folder / ITEMS)) if ITEMS in manifest.files else reference


def require_empty(folder: Path) -> None:
    if folder.resolve() == Path.cwd():
        raise WorkbenchError(f"{folder}: a set cannot replace the current folder. Name a new one.")
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise WorkbenchError(
            f"{folder}: it exists, and a sealed set is never overwritten. Name a new folder."
        )


def read_manifest(folder: Path) -> dict[str, Any]:
    """The manifest as its file states it, which is what its hash covers."""
    path = folder / MANIFEST
    if not path.is_file():
        raise WorkbenchError(
            f"{folder}: this is not a reference set, since it has no {MANIFEST}. "
            "Make one with `workbench seal` or `workbench adopt`."
        )
    try:
        stated = json.loads(path.read_bytes())
    except (ValueError, RecursionError):
        stated = None
    match stated:
        case {"format": int(version)} if version > FORMAT:
            raise WorkbenchError(
                f"{folder}: this set is in format {version}, and this version reads up to format {FORMAT}. "
                "Upgrade pr-calibration-workbench."
            )
        case {"format": int(), "hash": str(), "files": dict()}:
            return dict(stated)
    raise WorkbenchError(f"{path}: this is not a reference set's manifest. {_RESTORE}")


def changed_files(folder: Path, stated: dict[str, Any]) -> list[str]:
    """The sealed files that no longer match their hashes. A changed manifest vouches for no other."""
    if content_hash({key: value for key, value in stated.items() if key != "hash"}) != stated["hash"]:
        return [MANIFEST]
    return [
        name
        for name in dict.fromkeys([*_NUMBERS, *stated["files"]])
        if Path(name).name != name
        or not (folder / name).is_file()
        or file_hash((folder / name).read_bytes()) != stated["files"].get(name)
    ]


def _read_frame(path: Path, numbers: tuple[str, ...]) -> pd.DataFrame:
    data = with_unix_lines(path.read_bytes())
    names = next(csv.reader(io.TextIOWrapper(io.BytesIO(data), encoding="utf-8", newline="")))
    types = {name: pa.float64() if name in numbers else pa.large_string() for name in names}
    table = pyarrow.csv.read_csv(
        pa.BufferReader(data),
        pyarrow.csv.ReadOptions(use_threads=False, block_size=min(len(data) + 1, 2**30)),
        pyarrow.csv.ParseOptions(newlines_in_values=True),
        pyarrow.csv.ConvertOptions(column_types=types, null_values=[""], strings_can_be_null=True),
    )
    columns = [
        cells if name in numbers else unguard_formulas(cells)
        for name, cells in zip(names, table.columns, strict=True)
    ]
    return pa.table(columns, names=unguard_formulas(pa.array(names)).to_pylist()).to_pandas(use_threads=False)


def _write_whole(folder: Path, files: dict[str, bytes]) -> None:
    target = folder.resolve()
    draft = target.with_name(f".{target.name}.{os.getpid()}.tmp")
    draft.mkdir(parents=True, exist_ok=True)
    try:
        for name, data in files.items():
            with (draft / name).open("wb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
        if target.exists():
            target.rmdir()
        draft.rename(target)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
