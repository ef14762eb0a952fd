"""The one process pool, and the commands that use it."""

import os
import pickle
import signal
import subprocess
import sys
import zlib
from pathlib import Path

import pytest

import audit
from audit.workers.child import Failure
from audit.workers.pool import Pool
from navmesh.compiled import cache_folder
from tests import worker_jobs
from tests.processes import children, is_running, wait_until
from tests.small_houses import furnished

ROOT = Path(__file__).parents[1]


@pytest.fixture
def houses(tmp_path):
    scenes = [furnished(f"val_{n}", width=5 + n).write(tmp_path / "tree") for n in range(4)]
    return [audit.scan(xml, out=tmp_path / "audit-out").file for xml in scenes]


def test_each_way_to_fail_is_one_failure():
    items = [2, "crash", "refuse", 0, "hang", 4]
    results = dict(Pool(jobs=2, timeout_s=8).run(worker_jobs.act, items))
    assert (results[2], results[4], results["refuse"]) == (0.5, 0.25, Failure("Not this one."))
    assert "SIGSEGV" in results["crash"].message and "over 8 s" in results["hang"].message
    assert "ZeroDivisionError" in results[0].message


def test_a_run_goes_on_from_what_is_done_and_unchanged(tmp_path, monkeypatch):
    monkeypatch.setattr("audit.workers.journal.cache_folder", lambda: tmp_path / "cache")
    files = [tmp_path / name for name in "abc"]

    def run(*texts):
        for file, text in zip(files, texts, strict=True):
            file.write_text(text)
        results = dict(Pool(1).run(worker_jobs.read_and_count, files, resume_on=lambda f: [f]))
        return [results[file] for file in files]

    assert isinstance(run("1", "2", "broken")[2], Failure)
    assert run("1", "5", "3") == [1, 5, 3]
    assert [file.with_suffix(".calls").read_text() for file in files] == ["x", "xx", "xx"]
    run("1", "5", "3")  # The last run was whole, so nothing of it was kept.
    assert files[0].with_suffix(".calls").read_text() == "xx"


def test_only_a_job_that_renders_keeps_the_graphics_back_end(monkeypatch):
    monkeypatch.setenv("MUJOCO_GL", "egl")
    for graphics, seen in ((True, "egl"), (False, "disable")):
        results = Pool(1).run(worker_jobs.graphics, [1, 2], graphics=graphics)
        assert {result for _, result in results} == {seen}


def test_a_worker_stuck_in_c_code_dies_with_its_parent(tmp_path):
    program = f"""
from pathlib import Path
from audit.workers.pool import Pool
from tests.worker_jobs import note_and_hang
list(Pool(timeout_s=600).run(note_and_hang, [Path({str(tmp_path / "pid")!r})]))
"""
    run = subprocess.Popen([sys.executable, "-c", program], cwd=ROOT)
    worker = int(wait_until(lambda: (tmp_path / "pid").exists() and (tmp_path / "pid").read_text()))
    run.kill()
    run.wait()
    wait_until(lambda: not is_running(worker))


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGKILL])
@pytest.mark.parametrize("command", ["calibrate", "report"])
def test_a_killed_command_leaves_no_worker(houses, tmp_path, command, stop):
    words = [*houses, "--drives", "4000"] if command == "calibrate" else []
    run = subprocess.Popen([sys.executable, "-m", "audit", command, *words, "-j2"], cwd=tmp_path)
    workers = wait_until(lambda: len(found := children(run)) >= 2 and found)
    run.send_signal(stop)
    assert run.wait() == -stop
    try:
        wait_until(lambda: not any(map(is_running, workers)), 20)
    finally:
        for pid in filter(is_running, workers):
            os.kill(pid, signal.SIGKILL)


def test_phase0_keeps_to_its_jobs_at_every_step(houses, tmp_path):
    command = [sys.executable, "-m", "audit", "phase0", *houses, "--jobs", "1"]
    run, counts = subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.DEVNULL), set()
    wait_until(lambda: counts.add(len(children(run))) or run.poll() is not None, 300)
    assert run.returncode == 0 and max(counts) == 1


def test_a_calibration_is_the_same_with_any_jobs(houses, tmp_path):
    runs = [
        audit.calibrate_houses(houses[:2], audit.Workspace(tmp_path, jobs=jobs), drives=20)
        for jobs in (1, 2)
    ]
    assert runs[0].calibration == runs[1].calibration and len(runs[0].calibration.houses) == 2


def test_a_killed_calibration_keeps_the_houses_that_it_finished(houses, tmp_path):
    cache = tmp_path / "cache"
    cache.mkdir()
    (cache / "kernels").symlink_to(cache_folder() / "kernels")
    scenes = sorted(tmp_path.glob("tree/scenes/small/*.xml"))
    command = [sys.executable, "-m", "audit", "calibrate", *scenes, "-j1", "--drives", "200"]
    settings = {"cwd": tmp_path, "env": os.environ | {"HOUSE_AUDIT_CACHE": str(cache)}}
    scenes[0].touch()  # So one run scans it, and the other finds it up to date.
    run = subprocess.Popen(command, **settings)
    entry = wait_until(lambda: list(cache.glob("unfinished/[0-9a-f]*")))[0]
    run.kill()
    run.wait()
    kept = pickle.loads(zlib.decompress(entry.read_bytes()))
    entry.write_bytes(zlib.compress(pickle.dumps(kept._replace(label="from the first run"))))
    subprocess.run(command, check=True, **settings)
    assert "from the first run" in (tmp_path / "audit-out/calibration.json").read_text()
    assert not list(cache.glob("unfinished/[0-9a-f]*"))


def test_the_dask_scheduler_needs_nothing_of_ours(cli, tmp_path):
    pytest.importorskip("distributed")
    scheduler = """
import asyncio, sys
sys.modules.update(dict.fromkeys(["audit", "reports", "standing_poses", "navmesh"]))
from distributed import Scheduler
async def main():
    async with Scheduler(host="127.0.0.1", port=0, dashboard_address="127.0.0.1:0") as scheduler:
        print(scheduler.address, flush=True)
        await scheduler.finished()
asyncio.run(main())
"""
    worker = """
import asyncio, sys
from distributed import Worker
async def main():
    async with Worker(sys.argv[1], host="127.0.0.1", dashboard_address="127.0.0.1:0") as w:
        await w.finished()
asyncio.run(main())
"""
    started = [subprocess.Popen([sys.executable, "-c", scheduler], stdout=subprocess.PIPE)]
    try:
        address = started[0].stdout.readline().decode().strip()
        started.append(subprocess.Popen([sys.executable, "-c", worker, address]))
        xml = furnished().write(tmp_path)
        cli("scan", xml, "--scheduler", address)
        cli("calibrate", xml, "--drives", 16, "--scheduler", address)
        assert "1 house drawn" in cli("report", "--scheduler", address).stdout
    finally:
        for process in started:
            process.kill()
            process.wait()
