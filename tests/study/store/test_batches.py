"""Writing in batches, each of which is committed while the next is made."""

import sqlite3

import pytest

from tests.support.studies import make_study
from workbench.study.store.database import Store


@pytest.fixture
def store(tmp_path):
    store = Store(tmp_path / "store" / "study.db")
    store.write("CREATE TABLE numbers (number INTEGER PRIMARY KEY)")
    store.write("CREATE TABLE uses (number REFERENCES numbers DEFERRABLE INITIALLY DEFERRED)")
    return store


def write(store, batches, table="numbers"):
    def write_batch(batch):
        for number in batch:
            store.write(f"INSERT INTO {table} VALUES (?)", number)

    store.in_transactions(write_batch, batches)


def on_disk(store, table="numbers"):
    return Store(store.path).column(f"SELECT number FROM {table}")


def test_every_batch_is_on_disk_when_the_call_returns(store):
    write(store, [[1, 2], [], [3]])
    assert on_disk(store) == [1, 2, 3]


def test_a_batch_that_fails_is_undone_and_the_earlier_ones_stay(store):
    with pytest.raises(sqlite3.IntegrityError):
        write(store, [[1, 2], [3, 1], [4]])
    assert on_disk(store) == [1, 2]
    write(store, [[5]])
    assert on_disk(store) == [1, 2, 5]


@pytest.mark.parametrize("batches", [[[1], [1, 9]], [[1], [1, 9], [1]]])
def test_a_commit_that_fails_is_never_passed_over(store, batches):
    write(store, [[1]])
    with pytest.raises(sqlite3.IntegrityError):
        write(store, batches, table="uses")
    assert on_disk(store, "uses") == store.column("SELECT number FROM uses") == [1]


def test_an_interrupt_keeps_the_batches_that_were_written(store):
    def batches():
        yield [1, 2]
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        write(store, batches())
    assert on_disk(store) == [1, 2]


def test_the_store_can_be_used_while_a_batch_is_made(store):
    def batches():
        for _ in range(20):
            count = store.value("SELECT count(*) FROM numbers")
            store.write("INSERT INTO numbers VALUES (?)", count)
            assert on_disk(store) == list(range(count + 1))
            yield [count + 1]

    write(store, batches())
    assert on_disk(store) == list(range(40))


def test_inside_a_transaction_all_batches_are_undone_together(store):
    with pytest.raises(sqlite3.IntegrityError), store.transaction():
        write(store, [[1], [2], [1]])
    assert on_disk(store) == []


def test_an_entry_is_stored_as_text(tmp_path):
    study = make_study(tmp_path, pool=2)
    assert study.state.store.column("SELECT typeof(entry) FROM entries") == ["text", "text"]
