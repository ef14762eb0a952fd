"""Each export is read back by another reader than the one that wrote it, where there is one."""

import csv
import io
import json
import math
import struct

import msgspec
import mujoco
import numpy as np
import pytest
import shapely
import trimesh
from PIL import Image
from shapely.geometry import shape

import audit
from navmesh import AuditError
from reports.exports import export_files
from reports.records.geometry import islands_of
from reports.records.layout import Navmesh

FORMATS = ("obj", "glb", "geojson", "molmospaces", "pynavmesh", "csv")


def area_from_above(corners):
    """Signed, so that a triangle facing down takes away."""
    return np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])[:, 2].sum() / 2


class TopView:
    """A `_map.png`, read as MolmoSpaces reads it."""

    def __init__(self, file):
        image = Image.open(file)
        self.pixels = np.array(image)
        self.chunks = {key: json.loads(text) for key, text in image.text.items()}

    def at(self, points):
        world = np.column_stack([points, np.zeros(len(points)), np.ones(len(points))])
        cells = (world @ np.array(self.chunks["world_to_map"]).T).round().astype(int)
        inside = ((cells >= 0) & (cells < self.pixels.shape[:2])).all(axis=1)
        return self.pixels[tuple((cells * inside[:, None]).T)] * inside[:, None]

    def rooms_at(self, points):
        return [self.chunks["room_ids_to_name"].get(str(code)) for code in self.at(points)[:, 2]]


def map_of(manifest):
    (data,) = export_files(manifest, "molmospaces").values()
    return TopView(io.BytesIO(data))


def test_obj_holds_the_navmesh_facing_up(demo):
    lines = [
        line.split() for line in export_files(demo.manifest, "obj")["navmesh.obj"].splitlines()
    ]
    vertices = np.array([line[1:] for line in lines if line[:1] == ["v"]], float)
    faces = np.array([line[1:] for line in lines if line[:1] == ["f"]], int) - 1
    assert area_from_above(vertices[faces]) == pytest.approx(
        demo.manifest.navmesh.area_m2, abs=0.02
    )
    assert vertices[:, 2] == pytest.approx(demo.manifest.house.floor_z)


def test_mujoco_reads_the_solids_where_the_manifest_has_them(demo):
    solid = next(s for s in demo.manifest.solids if "Fridge" in s.owner and s.kind == "furniture")
    text = export_files(msgspec.structs.replace(demo.manifest, solids=[solid]), "obj")["solids.obj"]
    model = mujoco.MjModel.from_xml_string(
        '<mujoco><asset><mesh name="m" file="m.obj" inertia="exact"/></asset><worldbody><body>'
        '<geom type="mesh" mesh="m" density="1"/></body></worldbody></mujoco>',
        {"m.obj": text.encode()},
    )
    outline = shapely.Polygon(solid.outline)
    assert model.body_mass[1] == pytest.approx(outline.area * np.ptp(solid.z), rel=1e-3)
    assert model.body_ipos[1] == pytest.approx(
        [*outline.centroid.coords[0], np.mean(solid.z)], abs=1e-3
    )


def test_glb_is_y_up_and_names_its_solids(demo):
    files = export_files(demo.manifest, "glb")
    mesh = trimesh.load(io.BytesIO(files["navmesh.glb"]), "glb", force="mesh")
    world = mesh.triangles[:, :, [0, 2, 1]] * [1, -1, 1]
    assert area_from_above(world) == pytest.approx(demo.manifest.navmesh.area_m2, abs=0.02)
    assert demo.navmesh.contains(world.mean(axis=1)[mesh.area_faces > 0.01, :2]).all()
    magic, version, length, header = struct.unpack_from("<4sIII", files["solids.glb"])
    assert (magic, version, length) == (b"glTF", 2, len(files["solids.glb"]))
    nodes = json.loads(files["solids.glb"][20 : 20 + header])["nodes"]
    assert "Kitchen/Fridge_01" in {node["name"] for node in nodes}


def test_geojson_has_the_rooms_the_navmesh_and_the_poses(demo):
    text = export_files(demo.manifest, "geojson")["house.geojson"]
    assert shapely.is_valid(shapely.get_parts(shapely.from_geojson(text))).all()
    layers = {}
    for feature in json.loads(text)["features"]:
        layers.setdefault(feature["properties"]["layer"], []).append(shape(feature["geometry"]))
    free = shapely.union_all(layers["navmesh"])
    assert free.area == pytest.approx(demo.manifest.navmesh.area_m2, abs=0.02)
    assert all(polygon.exterior.is_ccw for polygon in layers["room"] + layers["navmesh"])
    assert len(layers["pose"]) == len(demo.manifest.poses)
    assert free.distance(layers["pose"]).max() < 1e-3
    assert free.distance(layers["obstacle"]).min() > demo.manifest.robot.radius_m - 2e-3


def test_pynavmesh_finds_paths_that_stay_on_our_navmesh(demo, tmp_path):
    pathfinder = pytest.importorskip("pathfinder")
    file = tmp_path / "navmesh.txt"
    file.write_text(export_files(demo.manifest, "pynavmesh")[file.name])
    finder = pathfinder.PathFinder(*pathfinder.read_from_text(str(file)))
    start, *goals = [p.xy for p in demo.manifest.poses if p.purpose == "room" and p.usable]
    free, z = islands_of(demo.manifest)[0].buffer(2e-3), demo.manifest.house.floor_z
    assert len(goals) >= 3
    for goal in goals:
        corners = finder.search_path((start[0], z, start[1]), (goal[0], z, goal[1]))
        line = shapely.LineString(np.array(corners)[:, [0, 2]])
        shortest = demo.navmesh.distance(start, goal)
        assert free.covers(line)
        assert shortest - 0.01 <= line.length < 1.5 * shortest


def test_the_map_is_free_at_poses_and_is_not_eroded(demo):
    manifest, view = demo.manifest, map_of(demo.manifest)
    assert (view.at(np.array([pose.xy for pose in manifest.poses]))[:, 0] == 255).all()
    bodies = {room.name: room.body for room in manifest.rooms}
    centres = [pose for pose in manifest.poses if pose.purpose == "room"]
    assert view.rooms_at(np.array([p.xy for p in centres])) == [bodies[p.target] for p in centres]
    walls = [s for s in manifest.solids if s.kind == "wall" and s.z[0] < 1 < s.z[1]]
    assert not view.at(np.array([np.mean(wall.outline, axis=0) for wall in walls])).any()
    eroded = shapely.union_all(islands_of(manifest)).buffer(manifest.robot.radius_m - 0.02)
    assert view.at(shapely.get_coordinates(eroded))[:, 0].all()
    world = np.array(view.chunks["map_to_world"]) @ [120, 340, 1]
    assert np.array(view.chunks["world_to_map"]) @ [*world, 1] == pytest.approx([120, 340])
    assert view.chunks["px_per_m"] == 200


@pytest.mark.parametrize(
    ("dataset", "file", "name", "mode"),
    [
        ("ithor", "FloorPlan1_physics.xml", "FloorPlan1_physics_map.png", "L"),
        ("ithor", "FloorPlan1_physics_ceiling.xml", "FloorPlan1_physics_map.png", "L"),
        ("procthor-10k-val", "val_2_ceiling.xml", "val_2_map.png", "RGB"),
        ("procthor-10k-val", "val_2.xml", "val_2_map.png", "RGB"),
    ],
)
def test_the_map_has_the_name_and_channels_that_molmospaces_loads(demo, dataset, file, name, mode):
    info = msgspec.structs.replace(demo.manifest.house, dataset=dataset, file=file)
    files = export_files(msgspec.structs.replace(demo.manifest, house=info), "molmospaces")
    image = Image.open(io.BytesIO(files[name]))
    assert image.mode == mode
    row, column = np.array(json.loads(image.info["world_to_map"])) @ [
        *demo.pose("Kitchen").xy,
        0,
        1,
    ]
    assert np.all(np.array(image)[round(row), round(column)]) and not np.array(image)[0, 0].any()


def test_csv_has_every_pose_and_cost_and_no_formula(demo):
    manifest = msgspec.json.decode(msgspec.json.encode(demo.manifest), type=type(demo.manifest))
    manifest.poses[0].target, manifest.costs_m[0][1] = "=1+1", None
    files = export_files(manifest, "csv")
    poses = list(csv.DictReader(io.StringIO(files["poses.csv"])))
    assert [(float(row["x"]), float(row["y"])) for row in poses] == [p.xy for p in manifest.poses]
    assert [json.loads(r["joint_values"]) for r in poses] == [
        p.joint_values for p in manifest.poses
    ]
    assert poses[0]["target"] == "'=1+1"
    costs = np.genfromtxt(io.StringIO(files["costs.csv"]), delimiter=",", skip_header=1)[:, 2:]
    assert costs[0, 1] == math.inf
    assert costs[1:].tolist() == [
        [math.inf if m is None else m for m in r] for r in manifest.costs_m[1:]
    ]


def test_requests_that_cannot_be_met_say_why(demo):
    cramped = msgspec.structs.replace(demo.manifest, navmesh=Navmesh(0, [], [], []))
    with pytest.raises(AuditError, match="has no navmesh"):
        export_files(cramped, "pynavmesh")
    with pytest.raises(AuditError, match="There are: obj"):
        export_files(demo.manifest, "stl")


def test_the_command_writes_the_same_bytes_from_a_manifest(demo, cli, tmp_path):
    done = cli("export", demo.file, *(f"--format={f}" for f in FORMATS), "--to", "x", "--json")
    ours = {n: d for kind in FORMATS for n, d in export_files(demo.manifest, kind).items()}
    assert json.loads(done.stdout)["files"] == [f"x/{name}" for name in ours]
    for name, data in ours.items():
        assert (tmp_path / "x" / name).read_bytes() == (
            data.encode() if isinstance(data, str) else data
        )


@pytest.mark.houses
def test_our_maps_overlap_those_of_molmospaces(data):
    overlaps = []
    for file in sorted(data.glob("assets/scenes/procthor-*/*_map.png")):
        name = file.name.removesuffix("_map.png")
        manifest = audit.scan(name, data / "assets", dataset=file.parent.name).manifest
        corners = np.concatenate([rings[0] for rings in manifest.house.floor])
        points = np.random.default_rng(0).uniform(
            corners.min(0) - 1, corners.max(0) + 1, (400_000, 2)
        )
        views = map_of(manifest), TopView(file)
        ours, theirs = (view.at(points)[:, 0] > 0 for view in views)
        overlaps.append((ours & theirs).sum() / (ours | theirs).sum())
        rooms = [view.rooms_at(points[ours & theirs][:1000]) for view in views]
        assert np.mean(np.array(rooms[0]) == np.array(rooms[1])) > 0.95, file
    print(
        f"IoU over {len(overlaps)} houses: least {min(overlaps):.3f}, mean {np.mean(overlaps):.3f}"
    )
    assert min(overlaps) > 0.92
    assert np.mean(overlaps) > 0.94
