import os
import tempfile
import time

import pytest

from workbench.study.items.cores import on_every_core


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    return tmp_path


def test_helpers_share_the_work_and_results_keep_their_order(scratch):
    results = list(on_every_core(lambda chunk: [chunk, os.getpid()], range(100)))
    assert [chunk for chunk, _ in results] == list(range(100))
    assert {process for _, process in results} - {os.getpid()}
    assert list(scratch.iterdir()) == []


def test_a_helpers_error_reaches_the_caller(scratch):
    with pytest.raises(ZeroDivisionError):
        list(on_every_core(lambda chunk: [1 / chunk], range(100)))
    assert list(scratch.iterdir()) == []


def test_an_interrupt_in_the_callers_own_share_ends_the_work(scratch):
    caller = os.getpid()

    def interrupted(chunk):
        if os.getpid() == caller:
            raise KeyboardInterrupt
        time.sleep(0.05)
        return [chunk]

    with pytest.raises(KeyboardInterrupt):
        list(on_every_core(interrupted, range(10_000)))
    assert list(scratch.iterdir()) == []


def test_a_caller_that_stops_early_leaves_the_rest_unread_and_no_file_behind(scratch):
    chunks = iter(range(10_000))
    results = on_every_core(lambda chunk: [chunk], chunks)
    assert next(results) == [0]
    results.close()
    assert next(chunks) < 1_000
    assert list(scratch.iterdir()) == []
