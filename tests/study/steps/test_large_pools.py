"""Commands whose pool is large enough to be shared with helper processes."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from tests.support.studies import make_study, pull_request, write_lines
from workbench.sources import read_source
from workbench.study.steps.task_lines import task_lines
from workbench.study.study import Study

# Not `python -m`, which would itself import from the current folder.
ALONE = [Path(sys.executable).with_name("workbench")]
BESIDE_A_THREAD = [
    sys.executable,
    "-P",
    "-c",
    "import threading, time, workbench.cli\n"
    "threading.Thread(target=time.sleep, args=(600,), daemon=True).start()\n"
    "workbench.cli.main()",
]
POOL = 1100


@pytest.fixture(params=[ALONE, BESIDE_A_THREAD], ids=["alone", "beside a thread"])
def workbench(request):
    return request.param


@pytest.fixture
def study(tmp_path):
    return make_study(tmp_path / "study", pool=POOL)


@pytest.fixture
def stalled_preview(workbench, study, tmp_path):
    """`preview --tasks` in the middle of its work, waiting for a reader."""
    (tmp_path / "scratch").mkdir()
    os.mkfifo(tmp_path / "tasks")
    command = [*workbench, "preview", "--tasks", tmp_path / "tasks", "--study", tmp_path / "study"]
    environment = os.environ | {"TMPDIR": str(tmp_path / "scratch")}
    with (
        subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, process_group=0) as preview,
        (tmp_path / "tasks").open("rb") as tasks,
    ):
        tasks.readline()
        preview.tasks = tasks
        yield preview


@pytest.mark.skipif(sys.platform != "linux", reason="Helpers are forked only on Linux.")
def test_helpers_are_copies_only_of_a_process_with_one_thread(workbench, stalled_preview):
    preview = psutil.Process(stalled_preview.pid)
    are_copies = {helper.cmdline() == preview.cmdline() for helper in preview.children()}
    assert are_copies == {workbench is ALONE}


def test_helpers_write_the_same_tasks_as_one_process(workbench, study, tmp_path, monkeypatch):
    subprocess.run([*workbench, "preview", "--tasks", "tasks", "--study", "study"], cwd=tmp_path, check=True)
    monkeypatch.setattr("workbench.study.items.views.on_every_core", map)
    assert (tmp_path / "tasks").read_bytes() == b"".join(task_lines(study.state))


@pytest.mark.parametrize("workbench", [ALONE])
def test_ctrl_c_ends_a_command_and_its_helpers_quietly(stalled_preview, tmp_path):
    preview = stalled_preview
    os.killpg(preview.pid, signal.SIGINT)
    preview.tasks.read()
    assert preview.stderr.read() == b""
    assert preview.wait() == 130
    assert list((tmp_path / "scratch").iterdir()) == []


def test_helpers_do_not_run_a_script_that_lies_in_the_current_folder(workbench, study, tmp_path):
    for module in ("random", "signal", "loky"):
        (tmp_path / f"{module}.py").write_text("open('ran', 'w').close()")
    command = [*workbench, "preview", "--tasks", "tasks.jsonl", "--study", "study"]
    subprocess.run(command, cwd=tmp_path, check=True)
    assert not (tmp_path / "ran").exists()
    assert len((tmp_path / "tasks.jsonl").read_bytes().splitlines()) == POOL


def test_tasks_are_of_the_pool_as_it_was_when_they_were_begun(study):
    lines = task_lines(study.state)
    next(lines)
    study.pool.exclude(study.pool.ids()[-10:], "a reason")
    assert len(list(lines)) == POOL - 1


def test_tasks_do_not_show_a_change_that_another_command_makes_meanwhile(tmp_path):
    checks = [{"name": "unit", "conclusion": "success"}]
    study = make_study(tmp_path, lines=[pull_request(number) | {"checks": checks} for number in range(POOL)])
    lines = task_lines(study.state)
    first = next(lines)
    Study.open(tmp_path).drop("checks")
    assert all(b"Checks: 1 passed" in line for line in [first, *lines])


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGHUP])
def test_a_cancelled_command_leaves_no_files_behind(stalled_preview, tmp_path, ending):
    preview = stalled_preview
    assert list((tmp_path / "scratch").iterdir())
    preview.send_signal(ending)
    assert preview.wait() == -ending
    assert list((tmp_path / "scratch").iterdir()) == []


def test_helpers_end_with_a_command_that_is_killed(stalled_preview):
    preview = stalled_preview
    helpers = psutil.Process(preview.pid).children()
    assert helpers
    preview.kill()
    _, alive = psutil.wait_procs(helpers, timeout=8)
    assert [each for each in alive if each.status() != psutil.STATUS_ZOMBIE] == []


def test_an_interrupted_add_says_what_it_kept(cli, tmp_path, monkeypatch):
    make_study(tmp_path, lines=[pull_request(0)])
    write_lines(tmp_path / "more.jsonl", [pull_request(number) for number in range(1, 151)])

    def interrupted(source, options):
        yield from read_source(source, options)
        raise KeyboardInterrupt

    monkeypatch.setattr("workbench.sources.read_source", interrupted)
    ran = cli("add", tmp_path / "more.jsonl", "--study", tmp_path)
    assert ran.code == 130
    assert "Interrupted. The pool holds 101." in ran.out
