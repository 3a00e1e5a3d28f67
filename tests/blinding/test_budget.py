import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.blinded import added, view
from workbench.blinding.blinder import Blinder
from workbench.blinding.budget import fit, size
from workbench.records.change import BlindView, ChangedFile, Check, Issue, Omission
from workbench.records.protocol import Blinding


def within(budget, **fields):
    return view(Blinder(Blinding(budget=budget), None), **fields)


def lines(count, path):
    return added(*["x" * 48] * count, path=path)


def test_generated_files_go_first():
    lock, source = lines(100, "uv.lock"), lines(150, "a.py")
    blind = within(10_000, files=[lock, source])
    assert blind.files == (lock.but(patch=None), source)
    assert blind.omitted == (Omission(what="uv.lock", characters=len(lock.patch)),)


def test_a_long_diff_is_cut_at_a_lines_end_and_a_short_one_stays_whole():
    long, short = lines(1_000, "long.py"), lines(5, "short.py")
    blind = within(10_000, files=[long, short])
    shown = blind.files[0].patch
    assert long.patch.startswith(shown + "\n")
    assert blind.files[1] == short
    assert blind.omitted == (Omission(what="long.py", characters=len(long.patch) - len(shown)),)
    assert size(blind) > 9_900


@pytest.mark.parametrize("spare", range(1, 40))
def test_a_diff_is_never_cut_inside_a_hunks_header(spare):
    file = ChangedFile(path="a.py", patch="@@ -1 +1 @@\n+x\n@@ -182,10 +300,12 @@ def f\n" + "+y\n" * 99)
    shown = fit(BlindView(title="", files=(file,)), 2 * len(file.path) + spare, lambda text, form: text)
    headers = {line for line in (shown.files[0].patch or "").splitlines() if line.startswith("@")}
    assert headers <= set(file.patch.splitlines())


def test_many_fixtures_do_not_crowd_out_the_source():
    source = lines(200, "compiler.go")
    blind = within(30_000, files=[source, *(lines(60, f"tests/{n}.kt") for n in range(100))])
    assert blind.files[0] == source


def test_recorded_output_does_not_crowd_out_the_test_beside_it():
    test = lines(200, "tests/compiler_test.go")
    blind = within(30_000, files=[test, *(lines(60, f"tests/{n}.out") for n in range(100))])
    assert blind.files[0] == test


@pytest.mark.parametrize("padding", range(940, 985, 4))
def test_a_cut_never_leaves_half_a_tell(padding):
    body = within(1_000, body=f"{'x' * padding} dana-k7 sam@poe.dev {'y' * 100}").body
    assert not {"d", "s", "@"} & set(body)


@given(
    budget=st.integers(1_000, 20_000),
    files=st.lists(
        st.tuples(st.integers(0, 200), st.sampled_from(["py", "lock", "md", "toml"])), max_size=30
    ),
    prose=st.integers(0, 3_000),
    names=st.integers(0, 300),
)
def test_a_view_fits_and_accounts_for_all_that_it_leaves_out(budget, files, prose, names):
    fields = {
        "title": "t" * prose,
        "body": "Some text.\n" * prose,
        "files": [lines(count, f"src/{n}.{suffix}") for n, (count, suffix) in enumerate(files)],
        "issues": [Issue(title="Slow", body="word " * prose)],
        "checks": [Check(name=f"check {n}") for n in range(names)],
    }
    blind = within(budget, **fields)
    assert size(blind) <= budget
    assert size(blind) + sum(part.characters for part in blind.omitted) == size(within(2_000_000, **fields))


def test_a_cut_file_still_counts_all_its_lines():
    uncounted = lines(1_000, "long.py").but(additions=None, deletions=None)
    (file,) = within(10_000, files=[uncounted]).files
    assert file.patch.count("\n+") < 1_000
    assert file.line_counts == (1_000, 0)
