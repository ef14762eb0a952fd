import csv
import errno
import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

import audit
from audit.batch.job import Job, run_job
from audit.scene.locate import from_path
from reports.files.store import read_deep_findings
from tests.processes import children, is_running, wait_until
from tests.small_houses import furnished


@pytest.fixture
def tree(tmp_path):
    for number in range(4):
        furnished(f"val_{number}", width=5 + number).write(tmp_path / "tree")
    return tmp_path / "tree"


def rows(out):
    return {
        row["house"]: row for row in csv.DictReader((out / "houses.csv").read_text().splitlines())
    }


def manifests(out):
    return {file.relative_to(out): file.read_bytes() for file in out.rglob("scene_manifest.json")}


def hang_on(tree, number):
    """Reading a pipe that nobody writes to never ends."""
    file = tree / f"scenes/small/val_{number}_metadata.json"
    text = file.read_text()
    file.unlink()
    os.mkfifo(file)
    return lambda: (file.unlink(), file.write_text(text))


def start(*words, cwd):
    command = [sys.executable, "-m", "audit", "scan", *map(str, words)]
    return subprocess.Popen(
        command,
        cwd=cwd,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        # A shell that runs the tests in the background has them ignore Ctrl-C.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )


def test_a_broken_house_and_one_that_hangs_are_one_failure_each(cli, tree, tmp_path):
    xml = tree / "scenes/small/val_1.xml"
    xml.write_text(xml.read_text()[:900])
    hang_on(tree, 2)
    cli("scan", "small", "--assets", tree, "--timeout", 8, "--jobs", 2, code=1)
    table = rows(tmp_path / "audit-out")
    assert [row["status"] for row in table.values()] == ["ok", "failed", "failed", "ok"]
    assert "XML" in table["val_1"]["error"] and "over 8 s" in table["val_2"]["error"]


def test_a_crashed_worker_is_one_failure(tree, tmp_path):
    hang_on(tree, 1)
    run = start("small", "--assets", tree, "--jobs", 1, cwd=tmp_path)
    wait_until((tmp_path / "audit-out/small/val_1").exists)
    os.kill(children(run)[0], signal.SIGSEGV)
    run.communicate()
    table = rows(tmp_path / "audit-out")
    assert run.returncode == 1 and "SIGSEGV" in table["val_1"]["error"]
    assert [row["status"] for row in table.values()].count("ok") == 3


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_run_leaves_no_worker_and_the_next_goes_on(cli, tree, tmp_path, stop):
    mend = hang_on(tree, 2)
    run = start("small", "--assets", tree, "--jobs", 1, cwd=tmp_path)
    wait_until((tmp_path / "audit-out/small/val_2").exists)
    workers = children(run)
    run.send_signal(stop)
    assert "Traceback" not in run.communicate(timeout=120)[1]
    assert run.returncode != 0 and workers
    wait_until(lambda: not any(map(is_running, workers)))
    mend()
    assert "2 scanned, 2 unchanged, 0 failed" in cli("scan", "small", "--assets", tree).stdout
    assert len(rows(tmp_path / "audit-out")) == 4


def test_a_rerun_redoes_only_what_changed(tree, tmp_path, monkeypatch):
    xml, out = tree / "scenes/small/val_0.xml", tmp_path / "out"

    def was_scanned(**settings):
        outcome = run_job(Job(from_path(xml), out, **settings))
        assert not outcome.failed
        return not outcome.skipped

    assert was_scanned() and not was_scanned()
    mesh = xml.with_name("val_0_assets") / "room_1.obj"
    mesh.write_text(mesh.read_text().replace("v 5 ", "v 4 "))
    assert was_scanned() and not was_scanned()
    assert audit.load(out / "small/val_0").rooms["Kitchen"].area_m2 == 16
    xml.with_suffix(".json").unlink()
    assert was_scanned() and not was_scanned()
    assert was_scanned(renumber=True)
    monkeypatch.setattr("audit.batch.stamps.tool_digest", lambda: "other")
    assert was_scanned()


def test_another_radius_is_scanned_again_beside_the_first(tree, tmp_path):
    xml, out = tree / "scenes/small/val_0.xml", tmp_path / "out"
    slim, wide = (audit.scan(xml, robot=audit.Robot(radius_m=r), out=out) for r in (0.2, 0.4))
    assert wide.navmesh.area_m2 < slim.navmesh.area_m2 - 2
    assert slim.file.parent.parent == wide.file.parent.parent == out / "small/val_0"
    assert audit.load(slim.file).robot.radius_m == 0.2 and list(slim.objects) == list(wide.objects)


def test_a_full_disk_leaves_the_earlier_manifest_whole(tree, tmp_path, monkeypatch):
    xml, out = tree / "scenes/small/val_0.xml", tmp_path / "out"
    before = audit.scan(xml, out=out).file.read_bytes()
    furnished("val_0", width=9).write(tree)
    real_open = Path.open

    class Full:
        def __init__(self, stream):
            self.stream = stream

        def __enter__(self):
            return self

        def __exit__(self, *_):
            self.stream.close()

        def write(self, data):
            self.stream.write(data[:100])
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patch, pytest.raises(audit.AuditError, match="No space left"):
        patch.setattr(
            Path,
            "open",
            lambda p, mode="r", *a, **k: (Full if mode == "wb" else lambda s: s)(
                real_open(p, mode, *a, **k)
            ),
        )
        audit.scan(xml, out=out)
    assert list(manifests(out).values()) == [before] and not list(out.rglob("*.partial"))
    assert audit.scan(xml, out=out).rooms["Kitchen"].area_m2 == 36


def test_two_runs_share_a_folder_and_any_jobs_give_the_same_bytes(cli, tree, tmp_path):
    runs = [
        start(houses, "--assets", tree, "--jobs", 2, cwd=tmp_path)
        for houses in ("val_0..2", "val_1..3")
    ]
    assert [(run.communicate(), run.returncode)[1] for run in runs] == [0, 0]
    cli("scan", "small", "--assets", tree, "--jobs", 1, "--out", "alone")
    assert manifests(tmp_path / "audit-out") == manifests(tmp_path / "alone")
    assert rows(tmp_path / "audit-out") == rows(tmp_path / "alone")


def test_a_damaged_cache_is_rebuilt(tmp_path):
    program = """
import numpy as np, sys
from audit.mjcf.file_cache import FileCache, signature
from navmesh.packed import pack
print(pack([np.eye(3)], 3).boxes.sum())
print(FileCache("test", str.encode, len).get({sys.executable: signature(sys.executable)}))
"""
    environment = os.environ | {"HOUSE_AUDIT_CACHE": str(tmp_path)}

    def run():
        return subprocess.run(
            [sys.executable, "-c", program], env=environment, capture_output=True, check=True
        ).stdout

    first = run()
    files = [file for file in tmp_path.rglob("*") if file.is_file()]
    assert {file.suffix for file in files} == {".nbi", ".nbc", ".sqlite"}
    for file in files:
        file.write_bytes(b"damaged" * 100)
    assert run() == first
    assert not any(file.read_bytes().startswith(b"damaged") for file in files)


def test_two_houses_of_one_name_get_a_folder_each_and_a_moved_house_keeps_its_own(tmp_path):
    out = tmp_path / "out"
    one, other = (
        furnished(width=width).write(tmp_path / name) for name, width in (("a", 5), ("b", 6))
    )
    for xml in (one, other):  # Outside a MolmoSpaces tree, a name says nothing.
        xml.parents[1].rename(xml.parents[2] / "own")
    one, other = (tmp_path / name / "own/small/house.xml" for name in "ab")
    first, second = audit.scan(one, out=out), audit.scan(other, out=out)
    assert first.file != second.file and audit.load(first.file).rooms["Kitchen"].area_m2 == 20
    assert audit.scan(other, out=out).file == second.file
    (tmp_path / "a").rename(tmp_path / "moved")
    assert audit.scan(tmp_path / "moved/own/small/house.xml", out=out).file == first.file


def test_a_cluster_that_loses_a_worker_writes_the_same_bytes(cli, tree, tmp_path):
    distributed = pytest.importorskip("distributed")
    cli("scan", "small", "--assets", tree, "--out", "local")
    mend = hang_on(tree, 1)
    settings = {
        "host": "127.0.0.1",
        "dashboard_address": None,
        "worker_dashboard_address": "127.0.0.1:0",
    }
    with (
        distributed.LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
            **settings,
        ) as cluster,
        distributed.Client(cluster) as client,
    ):
        run = start(
            "small", "--assets", tree, "--scheduler", cluster.scheduler_address, cwd=tmp_path
        )
        out = tmp_path / "audit-out"
        wait_until(lambda: (out / "small/val_1").exists() and manifests(out))
        time.sleep(1)  # The other worker finishes what it has.
        pids = client.run(os.getpid)
        stuck = [pids[worker] for worker, tasks in client.processing().items() if tasks]
        mend()
        for pid in stuck:
            os.kill(pid, signal.SIGKILL)
        errors = run.communicate(timeout=120)[1]
    assert stuck and run.returncode == 0, errors
    assert manifests(out) == manifests(tmp_path / "local")
    assert (out / "houses.csv").read_bytes() == (tmp_path / "local/houses.csv").read_bytes()


def test_json_lists_every_house_and_a_missing_name_does_not_stop_the_rest(cli, tree):
    result = json.loads(
        cli("scan", "val_0", "val_77", "val_1", "--assets", tree, "--json", code=1).stdout
    )
    assert [house["house"] for house in result["houses"]] == ["val_0", "val_1"]
    assert "No house 'val_77'" in result["errors"][0]


def test_houses_that_differ_only_in_an_include_get_a_folder_each(tmp_path):
    files = []
    for name, width in (("a", 5), ("b", 6)):
        xml = furnished("parts", width).write(tmp_path / name).with_name("house.xml")
        xml.write_text('<mujoco><include file="parts.xml"/></mujoco>')
        files.append(audit.scan(xml, out=tmp_path / "out").file)
    assert [audit.load(file).rooms["Room_01"].area_m2 for file in files] == [20, 24]


def test_another_robots_scan_cannot_be_renumbered_apart_from_the_house(tree, tmp_path):
    xml, out = tree / "scenes/small/val_0.xml", tmp_path / "out"
    folder = audit.scan(xml, out=out).file.parent
    with pytest.raises(audit.AuditError, match="house's own manifest"):
        audit.scan(xml, robot="franka", out=out, renumber=True)
    assert audit.scan(xml, out=tmp_path / "other", frozen=folder).objects


def test_deep_errors_count_until_the_house_changes(tree, tmp_path):
    xml, out = tree / "scenes/small/val_0.xml", tmp_path / "out"
    sound = xml.read_text()
    xml.write_text(sound.replace("<asset>", '<asset><texture name="t" type="2d" file="no.png"/>'))
    assert run_job(Job(from_path(xml), out, deep=True)).summary.errors == 1
    assert run_job(Job(from_path(xml), out)).summary.errors == 1
    xml.write_text(sound)
    assert run_job(Job(from_path(xml), out)).summary.errors == 0
    assert read_deep_findings(out / "small/val_0") == []
