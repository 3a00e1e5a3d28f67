import csv

import pandas as pd
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from workbench import WorkbenchError
from workbench.tables import read_table, write_table

SUFFIXES = ["csv", "tsv", "xlsx", "parquet", "json", "jsonl"]
CELLS = st.none() | st.text(
    st.sampled_from([*"=+-@'\",;|\t\r\n 1.e_x0Dé✓\\", "\x1b"]), min_size=1, max_size=8
)


@pytest.mark.parametrize("suffix", SUFFIXES)
@given(cells=st.lists(st.tuples(CELLS, CELLS), min_size=1, max_size=4))
@example(cells=[("=1+1", "'=1+1"), ("-1", "'-1"), ("007", "NA"), (" x", 'a, "b"')])
@example(cells=[("a;b\rc", "d\r;e")])
def test_what_is_written_reads_back_exactly(tmp_path_factory, suffix, cells):
    frame = pd.DataFrame(
        [(str(n), *row) for n, row in enumerate(cells)], columns=["item", "a", "b"], dtype="str"
    )
    path = tmp_path_factory.getbasetemp() / f"written.{suffix}"
    write_table(frame, path)
    assert read_table(path).frame.fillna("").values.tolist() == frame.fillna("").values.tolist()


def test_formulas_stay_text_and_numbers_stay_numbers(tmp_path):
    write_table(
        pd.DataFrame({"=a": ["=SUM(A1)", "@x", "-2+3", "-1.5"], "n": [1.0, -2.5, None, 3]}),
        tmp_path / "a.csv",
    )
    with (tmp_path / "a.csv").open(newline="") as file:
        assert list(csv.reader(file)) == [
            ["'=a", "n"],
            ["'=SUM(A1)", "1"],
            ["'@x", "-2.5"],
            ["'-2+3", ""],
            ["-1.5", "3"],
        ]


def test_a_failed_write_leaves_the_old_file(tmp_path):
    path = tmp_path / "a.xlsx"
    write_table(pd.DataFrame({"text": ["old"]}), path)
    with pytest.raises(WorkbenchError, match="too long for a cell"):
        write_table(pd.DataFrame({"text": ["x" * 40_000]}), path)
    assert list(read_table(path).frame["text"]) == ["old"]
    assert list(tmp_path.iterdir()) == [path]


def test_an_unknown_suffix(tmp_path):
    with pytest.raises(WorkbenchError, match=r"ends in one of \.csv"):
        write_table(pd.DataFrame(), tmp_path / "a.doc")
