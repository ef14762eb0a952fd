import json
import re
import shutil
from urllib.parse import unquote

import numpy as np
import pytest
import shapely
from msgspec.structs import replace

from reports.files.disk import to_json, write_whole
from reports.files.houses_table import merge_rows
from reports.files.names import MANIFEST
from reports.records.layout import Navmesh
from reports.records.summary import Summary
from reports.report import build_report, write_report
from reports.site.paths import path_table


def add_house(out, manifest, folder):
    info = replace(manifest.house, name=folder.split("/")[1])
    write_whole(out / folder / MANIFEST, to_json(replace(manifest, house=info)))


def bare(manifest):
    """Quick to draw: a house with no floor to stand on, and nothing in it."""
    empty = ("objects", "solids", "poses", "costs_m", "rooms", "connections")
    return replace(manifest, navmesh=Navmesh(0, [], [], []), **{name: [] for name in empty})


def written_at(out):
    return {file: file.stat().st_mtime_ns for file in (out / "report").rglob("*") if file.is_file()}


@pytest.fixture
def out(demo, tmp_path):
    add_house(tmp_path / "audit-out", bare(demo.manifest), "set/one")
    return tmp_path / "audit-out"


def test_the_whole_report_stands_alone(cli, demo_out, tmp_path):
    out = tmp_path / "audit-out"
    shutil.copytree(demo_out / "demo", out / "demo")
    cli("assets", "demo")
    cli("calibrate", "demo")
    result = json.loads(cli("report", "--json").stdout)
    assert result["problems"] == []
    report = (tmp_path / result["page"]).parent.rename(tmp_path / "mailed")
    figures = {file.stem for file in report.rglob("*.png")}
    assert figures == {file.stem for file in report.rglob("*.svg")}
    assert figures >= {"plan", "costs", "inventory_types", "inventory_states", "inventory_rooms"}
    assert figures >= {"inventory_joints", "inventory_against_houses", "calibration_speed"}
    assert figures >= {"calibration_fit", "calibration_episodes"}
    for page in report.rglob("*.html"):
        text = page.read_text()
        assert str(tmp_path) not in text
        for link in re.findall(r'(?:href|src)="(?!#|data:)([^"#]+)', text):
            assert (page.parent / unquote(link)).resolve().relative_to(report.resolve())
            assert (page.parent / unquote(link)).is_file()


def test_an_empty_folder_says_what_to_run(cli, tmp_path):
    assert "audit scan demo" in cli("report", code=1).stderr
    assert not list(tmp_path.iterdir())


def test_a_rerun_draws_only_what_changed(demo, out):
    add_house(out, bare(demo.manifest), "set/two")
    build_report(out)
    before = written_at(out)
    assert write_report(out)[1:3] == (0, 2)
    assert written_at(out) == before
    add_house(out, replace(bare(demo.manifest), retired_ids=["Kitchen/Sink_09"]), "set/two")
    (out / "report/plots/house_spreads.svg").unlink()
    build_report(out)
    changed = [file for file, time in written_at(out).items() if time != before[file]]
    assert {file.stem if file.parent.name == "plots" else file.parent.name for file in changed} == {
        "two",
        "house_spreads",
    }


def test_a_failed_house_is_failed_whatever_manifest_is_left(demo, out):
    add_house(out, bare(demo.manifest), "set/two")
    build_report(out)
    merge_rows(out, [Summary("set/two", "set", "two", "failed", "Its <mesh> is gone")])
    page = build_report(out).read_text()
    assert "Its &lt;mesh&gt; is gone" in page
    assert "houses/set/two" not in page
    assert not (out / "report/houses/set/two").exists()
    assert not list(out.glob("report/plots/*.png"))


def test_damaged_files_are_reported_and_the_rest_is_drawn(cli, demo, out):
    write_whole(out / "set/cut" / MANIFEST, to_json(demo.manifest)[:999])
    add_house(out, replace(demo.manifest, navmesh=Navmesh(0, [], [], [])), "set/odd")
    write_whole(out / "calibration.json", "[]")
    add_house(out, bare(demo.manifest), "set/one/franka")
    done = cli("report", "--jobs", 2, code=1)
    page = (out / "report/index.html").read_text()
    for name in ("calibration.json", f"cut/{MANIFEST}"):
        assert name in done.stderr
        assert name in page
    assert page.count(">unreadable<") == 2
    assert "2 houses drawn" in done.stdout
    assert "<b>1</b>house<" in page  # A second robot is no second house.


def test_every_embedded_path_is_on_the_navmesh_and_as_long_as_its_cost(demo):
    table = path_table(demo.manifest)
    free = shapely.MultiPolygon(demo.navmesh.islands).buffer(0.002)
    lines, costs = [], []
    for start, tree in enumerate(table["trees"]):
        before = dict(zip(tree[::2], tree[1::2], strict=True))
        for goal, cost in enumerate(table["costs"][start], start + 1):
            stops = [goal]
            while stops[-1] != start:
                stops.append(before[stops[-1]])
            lines.append(shapely.LineString([table["points"][stop] for stop in stops]))
            costs.append(cost)
    assert len(lines) > 1000
    assert np.allclose(shapely.length(lines), costs, atol=0.005)
    shapely.prepare(free)
    assert shapely.covers(free, lines).all()
