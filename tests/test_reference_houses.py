"""The stand-in houses against a reference from MuJoCo's own compile and a slow, fine solver."""

import re
from functools import cache

import msgspec
import numpy as np
import pytest

import audit
from navmesh import Robot
from tests.small_scenes import findings

pytestmark = pytest.mark.houses

PROCTHOR = [f"procthor-10k-val/val_{number}" for number in range(22)]
HOUSES = [
    *PROCTHOR,
    "procthor-objaverse-val/val_0",
    "procthor-objaverse-val/val_1",
    "ithor/FloorPlan1_physics",
]


@cache
def scanned(data, name, radius=0.35):
    return audit.scan(name, assets=data / "assets", robot=Robot(radius_m=radius))


def test_every_reference_house_is_tried(expected):
    assert sorted(expected) == sorted(HOUSES)


@pytest.mark.parametrize("name", HOUSES)
def test_counts(data, expected, name):
    house, reference = scanned(data, name), expected[name]
    objects = house.objects.values()
    assert len(house.rooms) == max(reference["rooms"], 1)
    assert len(house.joints) == reference["hinge_and_slide_joints"]
    assert sum(item.movable for item in objects) == reference["free_joints"]
    sites = [volume.site for item in objects for volume in item.volumes if volume.site]
    # The reference counts the site on an iTHOR floor, which is no receptacle.
    on_floors = re.findall(
        r'<site[^>]* name="flooring_[^"]*Receptacle', house.files.xml.read_text()
    )
    assert len(sites) == reference["receptacle_sites"] - len(on_floors)


@pytest.mark.parametrize("name", HOUSES)
def test_navmesh(data, expected, name):
    mesh, reference = scanned(data, name).navmesh, expected[name]
    assert mesh.area_m2 == pytest.approx(reference["free_area_m2"], rel=0.005)
    areas = [island.area for island in mesh.islands]
    assert areas == pytest.approx(reference["island_areas_m2"], rel=0.005, abs=0.01)
    low, high = (
        np.nan_to_num(np.array(reference[key], float), nan=np.inf)
        for key in ("geodesic_m", "geodesic_m_radius_plus_1cm")
    )
    table = mesh.matrix(reference["points"])
    assert (table >= low - 0.01).all()
    assert (table <= high + 0.01).all()


@pytest.mark.parametrize("name", HOUSES)
def test_two_scans_give_the_same_bytes(data, name):
    again = audit.scan(name, assets=data / "assets")
    assert msgspec.json.encode(again.manifest) == msgspec.json.encode(scanned(data, name).manifest)


@pytest.mark.parametrize(("radius", "count"), [(0.35, 1), (0.44, 9)])
def test_houses_with_a_room_cut_off(data, radius, count):
    foreseen = [
        n
        for n in PROCTHOR
        if min(r.widest_radius_m for r in scanned(data, n).rooms.values()) < radius
    ]
    found = [n for n in PROCTHOR if findings(scanned(data, n, radius), "room-unreachable")]
    assert foreseen == found
    assert len(found) == count


def test_the_real_kitchen(data):
    house = audit.scan(data / "real" / "kitchen" / "kitchen.xml")
    hinges = {item.type: [joint.kind for joint in item.joints] for item in house.objects.values()}
    assert (hinges["Fridge"], hinges["Microwave"]) == (["hinge", "hinge"], ["hinge"])
    assert [island.area for island in house.navmesh.islands] == pytest.approx([13.0], abs=0.05)
    assert findings(house, "flat-mesh") and findings(house, "file-missing")
