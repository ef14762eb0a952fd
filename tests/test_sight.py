"""What we say can be seen, and cannot, against MuJoCo's rays and its camera."""

import mujoco
import numpy as np
import pytest

import audit
from tests.cabinets import body, by_body, carcass, door, dresser, scan_room, site, thing
from tests.rays import Rays
from tests.small_scenes import box_geom

INSIDE = (2.4, 4.2, 0.6)


def cabinet(**options):
    bay = site("Receptacle", (2.02, 2.78), (4.02, 4.48), (0.5, 1.08))
    return body("cabinet", carcass((2.0, 2.8)), bay, door("leaf", (1.98, 2.82), **options))


def test_sight_agrees_with_rays_with_joints_at_any_value(tmp_path):
    moved = dresser().replace('name="dresser"', 'name="dresser" pos="1.5 0 0"')
    house, rng = scan_room(tmp_path, cabinet(), moved), np.random.default_rng(0)
    rays, ours, theirs = Rays(house), [], []
    for xy in house.navmesh.sample(60):
        values = {
            j.name: j.closed + rng.random() * (j.open - j.closed) for j in house.joints.values()
        }
        rays.set_joints(values)
        points = rng.uniform((1.8, 3.5, 0.4), (4.3, 4.5, 1.2), (40, 3))
        ours += house.visible(xy, points, joint_values=values).tolist()
        theirs += [rays.is_clear(rays.eye(xy), point) for point in points]
    ours, theirs = np.array(ours), np.array(theirs)
    assert 0.2 < theirs.mean() < 0.9
    assert not (ours & ~theirs).any() and (theirs & ~ours).mean() < 0.01


def test_joint_values_take_addresses(tmp_path):
    house = scan_room(tmp_path, cabinet())
    (joint,) = house.joints.values()
    assert not house.visible((2.5, 2.0), INSIDE)
    assert house.visible((2.5, 2.0), INSIDE, joint_values={joint.id: joint.open})
    assert not house.visible(joint.id, INSIDE, joint_values={joint.id: joint.closed})
    with pytest.raises(audit.UnknownNameError):
        house.visible((2.5, 2.0), INSIDE, joint_values={"leaf_hing": 1})
    with pytest.raises(audit.AuditError, match="needs a pose with a yaw"):
        house.visible((2.5, 2.0), INSIDE, camera=audit.Camera(60, 1))


def test_a_camera_frames_what_mujocos_does(tmp_path):
    house, (x, y, yaw) = scan_room(tmp_path), (3.0, 2.5, 0.7)
    camera = audit.Camera(fovy_deg=50, aspect=1.6, pitch_rad=-0.4, pan_rad=0.3)
    turn = f'euler="{yaw + 0.3 - np.pi / 2} {np.pi / 2 - 0.4} 0"'
    model = mujoco.MjModel.from_xml_string(
        '<mujoco><compiler angle="radian" eulerseq="zxy"/><worldbody><site name="at"/>'
        f'<camera name="eye" pos="{x} {y} 1.5" {turn} fovy="50" resolution="160 100"/></worldbody>'
        '<sensor><camprojection site="at" camera="eye"/></sensor></mujoco>'
    )
    data, framed = mujoco.MjData(model), []
    points = np.random.default_rng(0).uniform((0.1, 0.1, 0.1), (5.9, 4.9, 2.3), (600, 3))
    for point in points:
        mujoco.mj_kinematics(model, data)
        mujoco.mj_camlight(model, data)
        data.site_xpos[0] = point
        mujoco.mj_sensorPos(model, data)
        (u, v), ahead = data.sensordata, (data.cam_xpos[0] - point) @ data.cam_xmat[0][2::3] > 0
        framed.append(bool(ahead and 0 <= u <= 160 and 0 <= v <= 100))
    assert sum(framed) > 20
    assert house.visible((x, y, yaw), points, camera=camera).tolist() == framed


def test_the_robot_watches_from_where_nothing_is_in_the_way(tmp_path):
    # From two metres off, the best distance, these hide the cabinet from nearly every side.
    screens = [
        body("wardrobe", box_geom((0.0, 3.4), (2.4, 2.8), (0, 2.0))),
        body("shelf", box_geom((3.9, 4.3), (3.3, 5.0), (0, 2.0))),
    ]
    house = scan_room(tmp_path, cabinet(), *screens)
    (place,) = (place for place in house.manifest.hiding_places if "closed" in place.kinds)
    rays, pose = Rays(house), house.pose(place.volume)
    rays.set_joints(pose.joint_values)
    assert rays.is_clear(rays.eye(place.watch_from), pose.point)


def test_the_demos_hiding_places_are_watched_and_hidden_by_rays(demo):
    rays = Rays(demo)
    assert demo.manifest.hiding_places
    for place in demo.manifest.hiding_places:
        if place.volume not in demo.volumes:
            continue
        volume, pose = demo.volumes[place.volume], demo.pose(place.volume)
        rays.set_joints({})
        for room in place.hidden_from:
            assert not rays.is_clear(rays.eye(demo.pose(room).xy), volume.center), (place, room)
        rays.set_joints(pose.joint_values)
        over = (*pose.point[:2], volume.center[2] + volume.size[2] / 2 + 0.05)
        eye = rays.eye(place.watch_from)
        assert rays.is_clear(eye, pose.point) or rays.is_clear(eye, over), place


@pytest.mark.parametrize(("turn", "usable"), [(0.08, False), (1.57, True)])
def test_no_hand_goes_in_past_a_door_that_barely_opens(tmp_path, turn, usable):
    house = scan_room(tmp_path, cabinet(turn=turn), thing("mug", 2.74, 4.06, 0.5, half=0.02))
    (volume,) = by_body(house)["cabinet"].volumes
    assert house.usable(volume.id) == house.usable("inst:custom:mug:0") == usable
