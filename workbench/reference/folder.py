"""A reference set's sealed folder."""

import csv
import io
import json
import os
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.csv

from workbench.records.errors import WorkbenchError
from workbench.records.interrupts import scratch
from workbench.records.set_files import BUGS, FACTS, FINAL, ITEMS, LABELS, LOG, MANIFEST, POOL, REPLACED
from workbench.records.shipped import EXAMPLE
from workbench.records.standard import Standard
from workbench.reference.credentials import refuse_credentials
from workbench.reference.hashes import content_hash, file_hash, with_unix_lines
from workbench.reference.log import read_log, relatives
from workbench.reference.manifest import FORMAT
from workbench.reference.reference_set import FINAL_COLUMNS, LABEL_COLUMNS, ReferenceSet
from workbench.reference.seal import open_manifest, read_manifest
from workbench.reference.sealed_items import SealedItems, item_lines
from workbench.tables.formulas import unguard_formulas
from workbench.tables.writing import csv_text

_NUMBERS = {FACTS: ("weight",), LABELS: ("seconds", "position"), FINAL: ()}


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
    if reference.replaced is not None:
        files[REPLACED] = csv_text(reference.replaced).encode()
    if items and reference.items:
        files[ITEMS] = item_lines(reference.items.values())
    if reference.pool is not None:
        files[POOL] = reference.pool.encode()
    files = {name: with_unix_lines(data) for name, data in files.items()}
    manifest = reference.manifest.but(
        format=FORMAT, files={name: file_hash(data) for name, data in files.items()}
    )
    stated = manifest.model_dump(mode="json", exclude_none=True)
    sealed = json.dumps(stated | {"hash": content_hash(stated)}, indent=2, ensure_ascii=False)
    beside = relatives(folder, reference.lineage) if reference.lineage else []
    if log := read_log([*reference.logs, *beside]).text():
        files[LOG] = log
    _write_whole(folder, files | {MANIFEST: f"{sealed}\n".encode()})
    return open_reference(folder)


def open_reference(folder: Path | str) -> ReferenceSet:
    """Open a sealed set, and refuse it if any sealed file has changed."""
    folder = Path(folder)
    manifest, stated = open_manifest(folder), read_manifest(folder)
    facts, labels, final = (_read_frame(folder / name, numbers) for name, numbers in _NUMBERS.items())
    if "citations" not in labels:  # Format 1 had none.
        labels["citations"] = pd.Series(dtype="str")
    protocol_hash = content_hash({key: stated[key] for key in ("protocol", "rubric")})
    bugs = _read_frame(folder / BUGS, ()) if BUGS in manifest.files else None
    replaced = _read_frame(folder / REPLACED, ()) if REPLACED in manifest.files else None
    reference = ReferenceSet(
        manifest,
        facts,
        labels,
        final,
        bugs=bugs,
        replaced=replaced,
        folder=folder,
        hash=stated["hash"],
        protocol_hash=protocol_hash,
        pool=(folder / POOL).read_text("ascii") if POOL in manifest.files else None,
        # The installed example is everyone's to try, and nothing writes into the package.
        logs=() if folder.resolve().is_relative_to(EXAMPLE.resolve()) else (folder,),
    )
    reference = _held_to_its_first_seal(reference).as_opened()
    return replace(reference, items=SealedItems(folder / ITEMS)) if ITEMS in manifest.files else reference


def require_empty(folder: Path) -> None:
    if folder.resolve() == Path.cwd():
        raise WorkbenchError(f"{folder}: a set cannot replace the current folder. Name a new one.")
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise WorkbenchError(
            f"{folder}: it exists, and a sealed set is never overwritten. Name a new folder, and keep "
            "this one: its attempts still count."
        )


def _held_to_its_first_seal(reference: ReferenceSet) -> ReferenceSet:
    """Format 1 did not record what a pass took when rating closed, but a study's first set shows it."""
    manifest = reference.manifest
    if manifest.preregistration is None or manifest.loosened:
        return reference
    in_format_1 = []
    for folder in reference.log_folders():
        # A damaged set is no reason to stop this one.
        with suppress(WorkbenchError):
            if folder != reference.folder and read_manifest(folder)["format"] == 1:
                in_format_1.append(open_manifest(folder))
    first = min([manifest, *in_format_1], key=lambda each: len(each.amendments))
    held = manifest.but(standard=Standard.of(first.protocol, first.rubric), exploratory=True)
    return replace(reference, manifest=held) if held.loosened else reference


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
    with scratch(target.with_name(f".{target.name}.{os.getpid()}.tmp")) as draft:
        draft.mkdir(parents=True, exist_ok=True)
        for name, data in files.items():
            with (draft / name).open("wb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
        if target.exists():
            target.rmdir()
        draft.rename(target)
