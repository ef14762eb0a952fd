"""Our colliders against those of MuJoCo's own full compile."""

import struct

import mujoco
import numpy as np
import pytest
from scipy.spatial import ConvexHull

from navmesh import AuditError
from tests.small_scenes import PLANE, box, numbers, read, write_scene

WEDGE = np.array([[1, 0, 0], [6, 0, 0], [1, 3, 0], [1, 0, 2], [5, 2, 4], [2, 3, 3]]) / 10
INLINE = f'vertex="{numbers(WEDGE)}"'
DIRECTIONS = np.random.default_rng(0).normal(size=(200, 3))
DIRECTIONS /= np.linalg.norm(DIRECTIONS, axis=1, keepdims=True)
TILT = 'pos=".3 -.2 .9" euler="20 35 50"'

SCENES = {
    "primitives": (
        "",
        f"""<body name="a" {TILT}><geom type="box" size=".1 .2 .3"/><geom size=".4" pos="1 0 0"/>
        <geom type="capsule" size=".2 .3" zaxis="1 2 3"/><geom type="cylinder" size=".5 .2"/>
        <geom type="ellipsoid" size=".1 .6 .3" axisangle="1 0 1 40"/></body>
        <geom type="box" size=".1 .2" fromto="0 0 1 1 2 2"/>
        <geom type="capsule" size=".05" fromto="1 0 0 1 2 1"/>""",
    ),
    "radians and eulerseq": (
        '<compiler angle="radian" eulerseq="ZYX"/>',
        '<body name="a" euler="1 .2 .3"><geom type="box" size=".1 .2 .3" euler=".4 0 2"/></body>',
    ),
    "defaults": (
        """<default><geom type="box" size=".1 .2 .3"/>
        <default class="seen"><geom contype="0" conaffinity="0"/>
        <default class="door"><geom conaffinity="7" group="5" pos="0 1 0"/></default></default>
        </default>""",
        """<body name="a" childclass="seen"><geom/><geom class="door"/>
        <body name="b" pos="1 0 0"><geom class="main" size=".4"/><geom contype="2"/></body>
        </body>""",
    ),
    "mesh defaults": (
        """<default><mesh scale="2 1 1"/><default class="mirrored"><mesh scale="-1 1 3"/></default>
        <default class="wedge"><geom type="mesh" mesh="b"/></default></default>
        <asset><mesh name="a" file="parts/wedge.obj"/>
        <mesh name="b" class="mirrored" file="parts/wedge.obj"/></asset>""",
        f"""<body name="a" {TILT}><geom type="mesh" mesh="a"/><geom type="mesh" mesh="b"/>
        <geom class="wedge" pos="1 0 0"/><geom class="wedge" mesh="a" pos="2 0 0"/></body>""",
    ),
    "mesh formats and meshdir": (
        f"""<compiler meshdir="parts" assetdir="elsewhere"/><asset><mesh file="wedge.obj"/>
        <mesh name="stl" file="wedge.STL" scale="1 2 1"/><mesh name="ball" file="ball.obj"/>
        <mesh name="inline" {INLINE} scale="1 1 -2"/></asset>""",
        "".join(
            f'<geom type="mesh" mesh="{name}" {TILT}/>'
            for name in ("wedge", "stl", "ball", "inline")
        ),
    ),
    "strippath": (
        """<compiler assetdir="parts" strippath="true"/>
        <asset><mesh file="far/away/wedge.obj"/></asset>""",
        '<geom type="mesh" mesh="wedge"/>',
    ),
    "refpos and refquat": (
        """<asset><mesh file="parts/wedge.obj" refpos=".1 .2 .3" refquat="1 2 3 4" scale="1 -2 3"/>
        </asset>""",
        f'<body name="a" {TILT}><freejoint/><geom type="mesh" mesh="wedge" {TILT}/></body>',
    ),
    "builtin meshes": (
        """<asset><mesh name="a" builtin="cone" params="7 .5" scale=".2 .3 .4"/>
        <mesh name="b" builtin="sphere" params="1" scale=".2 .3 .4"/></asset>""",
        f'<geom type="mesh" mesh="a" {TILT}/><geom type="mesh" mesh="b" {TILT}/>',
    ),
    "frames and replicate": (
        f'<asset><mesh name="m" {INLINE}/></asset>',
        f"""<frame {TILT}><frame pos="1 0 0"><geom type="mesh" mesh="m"/></frame>
        <geom type="mesh" mesh="m"/><body name="a"><geom type="box" size=".1 .2 .3"/></body></frame>
        <replicate count="3" offset="1 0 0" euler="0 0 25"><geom name="post" size=".1" pos="0 1 0"/>
        <body name="b"><geom type="mesh" mesh="m"/></body></replicate>""",
    ),
    "includes": (
        '<include file="parts/head.xml"/>',
        f'<body name="a" {TILT}><include file="parts/bodies.xml"/></body>',
    ),
    "attach": (
        '<asset><model name="sub" file="parts/sub.xml"/></asset>',
        f"""<body name="a" {TILT}><attach model="sub" body="top" prefix="one/"/></body>
        <frame pos="2 0 0"><attach model="sub" body="top" prefix="two/"/></frame>""",
    ),
    "joints with ref": (
        '<compiler fusestatic="true" discardvisual="true"/>',
        f"""<body name="a" {TILT}><joint name="j" ref="40" range="0 90" pos=".2 0 0"/>
        <geom size=".1"/><body name="b"><joint type="ball"/><geom size=".2" pos="1 0 0"/></body>
        </body><body name="c" mocap="true" pos="1 1 1"><geom size=".3"/></body>""",
    ),
    "many bodies and odd names": (
        "",
        "".join(
            f'<body name="a &amp; &quot;é&quot; &lt;{k}" pos="{k / 50} 0 1">'
            '<geom size=".1"/></body>'
            for k in range(200)
        ),
    ),
    **{
        f"fitted, fitaabb {fitaabb}": (
            f"""<compiler fitaabb="{fitaabb}"/>
            <default><mesh scale="1 2 1" inertia="shell"/></default>
            <asset><material name="oak"/><mesh file="parts/wedge.obj" material="oak"/></asset>""",
            "".join(
                f'<geom type="{kind}" mesh="wedge" fitscale="1.2" {TILT}/>'
                for kind in ("box", "sphere", "capsule", "cylinder", "ellipsoid")
            ),
        )
        for fitaabb in ("true", "false")
    },
}


def outward_faces(vertices):
    hull = ConvexHull(vertices)
    a, b, c = vertices[hull.simplices].transpose(1, 0, 2)
    inward = (np.cross(b - a, c - a) * hull.equations[:, :3]).sum(axis=1) < 0
    return np.where(inward[:, None], hull.simplices[:, ::-1], hull.simplices)


def obj_text(vertices):
    faces = (f"f {numbers(face + 1)}\n" for face in outward_faces(vertices))
    return "".join([*(f"v {numbers(vertex)}\n" for vertex in vertices), *faces])


@pytest.fixture
def folder(tmp_path):
    parts = tmp_path / "parts"
    parts.mkdir()
    facets = [
        struct.pack("<12fH", 0, 0, 0, *WEDGE[face].ravel(), 0) for face in outward_faces(WEDGE)
    ]
    (parts / "wedge.STL").write_bytes(bytes(80) + struct.pack("<I", len(facets)) + b"".join(facets))
    files = {
        "wedge.obj": obj_text(WEDGE),
        "ball.obj": obj_text(np.vstack([DIRECTIONS * 0.2, DIRECTIONS[::-1] * [0.3, 0.1, 0.2]])),
        "head.xml": """<mujocoinclude><compiler angle="radian"/>
            <asset><mesh file="wedge.obj"/></asset></mujocoinclude>""",
        "bodies.xml": """<mujocoinclude><geom type="mesh" mesh="wedge" euler="0 1 0"/>
            <include file="parts/more.xml"/></mujocoinclude>""",
        "more.xml": '<mujocoinclude><body name="b"><geom size=".2"/></body></mujocoinclude>',
        "sub.xml": """<mujoco><compiler angle="radian"/>
            <default><geom type="mesh" mesh="wedge"/></default>
            <asset><mesh file="wedge.obj" scale="2 1 1"/></asset><worldbody>
            <body name="top" euler="0 0 1"><geom/><geom mesh="wedge" pos="0 0 1"/></body>
            </worldbody></mujoco>""",
    }
    for name, text in files.items():
        (parts / name).write_text(text)
    return tmp_path


def mujoco_extents(path):
    """For each collider but planes, how far it reaches along each direction, and if it is round."""
    model = mujoco.MjModel.from_xml_path(str(path))
    data = mujoco.MjData(model)
    mujoco.mj_kinematics(model, data)
    for k in np.flatnonzero((model.geom_contype | model.geom_conaffinity) * model.geom_type):
        local, size = DIRECTIONS @ data.geom_xmat[k].reshape(3, 3), model.geom_size[k]
        kind = mujoco.mjtGeom(model.geom_type[k]).name.removeprefix("mjGEOM_")
        if kind == "MESH":
            mesh = model.geom_dataid[k]
            vertices = model.mesh_vert[model.mesh_vertadr[mesh] :][: model.mesh_vertnum[mesh]]
            reach = (local @ vertices.T).max(axis=1)
        else:
            reach = {
                "BOX": np.abs(local) @ size,
                "SPHERE": size[0],
                "CAPSULE": size[0] + size[1] * np.abs(local[:, 2]),
                "CYLINDER": size[0] * np.hypot(*local[:, :2].T) + size[1] * np.abs(local[:, 2]),
                "ELLIPSOID": np.linalg.norm(local * size, axis=1),
            }[kind]
        yield DIRECTIONS @ data.geom_xpos[k] + reach, kind not in ("MESH", "BOX")


@pytest.mark.parametrize("case", SCENES)
def test_colliders_are_mujocos(folder, case):
    head, world = SCENES[case]
    path = write_scene(folder, PLANE + world, head)
    ours = [(solid @ DIRECTIONS.T).max(axis=0) for solid in read(path).world.solids.shapes()]
    theirs = list(mujoco_extents(path))
    assert len(ours) == len(theirs) > 0
    for reach, is_round in theirs:
        excess = ours.pop(np.abs(np.array(ours) - reach).max(axis=1).argmin()) - reach
        assert excess.min() > -1e-5
        assert excess.max() < (0.002 if is_round else 0) + 1e-5


@pytest.mark.parametrize(
    ("head", "world", "message"),
    [
        (
            '<asset><hfield name="h" nrow="2" ncol="2" size="1 1 1 1"/></asset>',
            '<geom name="hill" type="hfield" hfield="h"/>',
            "'hill'.*height field",
        ),
        (
            f'<asset><mesh name="m" {INLINE}/></asset>',
            '<geom name="nut" type="sdf" mesh="m"/>',
            "'nut'.*signed distance field",
        ),
        ("", '<flexcomp name="cloth" type="grid" count="3 3 1" spacing=".1 .1 .1"/>', "flex"),
        (
            f'<default><geom mesh="m"/></default><asset><mesh name="m" {INLINE}/></asset>',
            '<geom name="crate" type="box"/>',
            "fitted to a mesh",
        ),
    ],
    ids=["height field", "sdf", "flex", "fitted by a default"],
)
def test_a_collider_that_cannot_be_modelled_is_an_error(tmp_path, head, world, message):
    with pytest.raises(AuditError, match=message):
        read(write_scene(tmp_path, world, head))


def test_a_height_field_that_is_only_seen_is_no_error(tmp_path):
    head = '<asset><hfield name="h" file="absent.png" size="1 1 1 1"/></asset>'
    world = PLANE + '<geom type="hfield" hfield="h" contype="0" conaffinity="0"/>'
    assert read(write_scene(tmp_path, world, head)).world.solids.size == 0


def test_a_changed_mesh_file_is_read_again(tmp_path):
    head = '<asset><mesh file="crate.obj"/></asset>'
    path = write_scene(tmp_path, PLANE + '<geom type="mesh" mesh="crate"/>', head)
    digests = set()
    for width in (1, 2.5):
        (tmp_path / "crate.obj").write_text(obj_text(box((0, width), (0, 1))))
        scene = read(path)
        assert scene.world.solids.boxes[0] == pytest.approx([0, 0, 0, width, 1, 2])
        digests.add(scene.digest)
    assert len(digests) == 2


@pytest.mark.parametrize("kind", ["sphere", "capsule", "cylinder", "ellipsoid"])
def test_a_round_site_gives_a_box_inside_it(tmp_path, kind):
    world = f'<body name="a"><geom size=".1"/><site type="{kind}" size=".3 .1 .05"/></body>'
    (root,) = read(write_scene(tmp_path, world)).bodies.roots
    x, y, z = root.sites[0].half
    corner = {
        "sphere": np.linalg.norm([x, y, z]) / 0.3,
        "capsule": np.linalg.norm([x, y, max(z - 0.1, 0)]) / 0.3,
        "cylinder": max(np.hypot(x, y) / 0.3, z / 0.1),
        "ellipsoid": np.linalg.norm([x / 0.3, y / 0.1, z / 0.05]),
    }
    assert corner[kind] == pytest.approx(1)
