import itertools
from xml.etree import ElementTree

import numpy as np
import pytest
from msgspec.structs import replace
from PIL import Image

from navmesh import AuditError
from reports.files.store import manifests_in, read_manifest
from reports.plots.costs import cost_matrix
from reports.plots.plan import floor_plan
from reports.plots.route import TraceMap, animate_drive, plot_drive, plot_route
from reports.plots.shapes import PlanShapes
from reports.plots.style import styled
from reports.records.calibration import Drive


def words_in(svg):
    return [each.text for each in ElementTree.parse(svg).findall(".//{*}text")]


def overlapping_labels(manifest):
    """By matplotlib's own measure of the text, and not by the estimate that placed it."""
    figure = floor_plan(manifest)
    with styled():
        boxes = [(text.get_text(), text.get_window_extent()) for text in figure.axes[0].texts]
    pairs = itertools.combinations(boxes, 2)
    return [(a, b) for (a, one), (b, other) in pairs if one.overlaps(other)]


@pytest.fixture
def drive():
    track = [(t, 3.5, 5.5 - t, -1.57) for t in np.linspace(0, 1, 6).tolist()]
    return Drive(
        house="demo",
        start="here",
        goal="$x^$",
        pace="holonomic",
        base="rby1",
        arrived=True,
        duration_s=1.0,
        distance_m=1.0,
        geodesic_m=1.0,
        mean_speed_mps=1.0,
        peak_speed_mps=1.0,
        contacts=["Kitchen/DiningTable_01", "gone"],
        cause=None,
        notes=[],
        goal_pose=track[-1][1:],
        trajectory=track,
    )


def test_the_plan_names_every_room_and_piece_of_furniture(demo):
    labels = [text.get_text() for text in floor_plan(demo.manifest).axes[0].texts]
    assert set(demo.rooms) <= set(labels)
    types = {item.type for item in demo.objects.values() if item.kind == "furniture"}
    assert types - {label.split("_")[0] for label in labels} == {"Doorway", "Window"}
    assert "Drawer_01-03" in labels


def test_labels_do_not_overlap(demo):
    assert overlapping_labels(demo.manifest) == []


@pytest.mark.houses
def test_labels_do_not_overlap_in_ten_rooms_or_a_crowded_kitchen(cli, data, tmp_path):
    houses = ("val_20", "FloorPlan1")
    for house, dataset in zip(houses, ("procthor-10k-val", "ithor"), strict=True):
        cli("scan", house, "--dataset", dataset, "--assets", data / "assets")
    found = [read_manifest(file) for file in manifests_in(tmp_path / "audit-out")]
    assert [overlapping_labels(manifest) for manifest in found] == [[], []]


def test_furniture_with_no_usable_pose_is_marked(demo):
    fridge = "Kitchen/Fridge_01"
    poses = [replace(pose, usable=pose.target != fridge) for pose in demo.manifest.poses]
    manifest = replace(demo.manifest, poses=poses)
    assert fridge in [item.id for item, _ in PlanShapes(manifest).missed]
    legend = [text.get_text() for text in floor_plan(manifest).legends[0].texts]
    assert {"Furniture out of reach", "Pose that is cut off"} <= set(legend)


def test_the_cost_matrix_is_the_manifests_in_another_order(demo):
    axes = cost_matrix(demo.manifest, PlanShapes(demo.manifest)).axes[0]
    assert [label.get_text() for label in axes.get_yticklabels()] == list(demo.rooms)
    shown, stored = np.asarray(axes.images[0].get_array()), np.array(demo.manifest.costs_m)
    assert np.array_equal(np.sort(shown, axis=None), np.sort(stored, axis=None))
    assert not shown.diagonal().any()


def test_a_title_stays_text_and_the_same_route_gives_the_same_file(demo, tmp_path):
    points, title = demo.path("Kitchen", "Bedroom").points, "<script> $x^$ 台所 \x1b"
    for name in ("a.svg", "b.svg"):
        plot_route(demo.manifest, points, title, tmp_path / name)
    assert "<script> $x^$ 台所 \\x1b" in words_in(tmp_path / "a.svg")
    assert (tmp_path / "a.svg").read_bytes() == (tmp_path / "b.svg").read_bytes()


def test_another_suffix_is_refused(demo, drive, tmp_path):
    with pytest.raises(AuditError, match=r"\.png or \.svg"):
        plot_route(demo.manifest, [(1, 1)], "", tmp_path / "route.jpg")
    with pytest.raises(AuditError, match=r"\.gif"):
        animate_drive(demo.manifest, drive, tmp_path / "drive.png")
    assert not list(tmp_path.iterdir())


def test_a_drive_shows_what_it_touched(demo, drive, tmp_path):
    plot_drive(demo.manifest, drive, tmp_path / "drive.svg")
    assert {"Touched (closest point)", "here to $x^$"} <= set(words_in(tmp_path / "drive.svg"))


@pytest.mark.parametrize(("rows", "least_frames"), [(6, 10), (0, 1)])
def test_a_drive_is_animated(demo, drive, tmp_path, rows, least_frames):
    drive.trajectory = drive.trajectory[:rows]
    animate_drive(demo.manifest, drive, tmp_path / "drive.gif")
    assert Image.open(tmp_path / "drive.gif").n_frames >= least_frames


def test_a_trace_map_keeps_nothing_of_the_step_before(demo, tmp_path):
    trace, first, second, third = TraceMap(demo.manifest), *(tmp_path / f"{k}.png" for k in "abc")
    trace.save(first, (4, 5, 0), None, None, "step")
    trace.save(second, (2, 3, 1), np.array([[2, 3, 1], [4, 5, 0]]), (4, 5, 0), "another")
    trace.save(third, (4, 5, 0), None, None, "step")
    assert first.read_bytes() == third.read_bytes() != second.read_bytes()
