"""Solids for the navmesh's tests, and scenes for the reader's."""

import itertools

import numpy as np

import audit
from audit.demo.kit import HouseKit
from audit.scene.locate import from_path
from audit.scene.reader import read_scene
from navmesh import Robot

ROBOT = Robot(name="small", radius_m=0.3, footprint_m=(0.5, 0.45))
PLANE = '<geom name="floor" type="plane" size="4 4 .1"/>'


def box(x, y, z=(0, 2)):
    return np.array(list(itertools.product(x, y, z)), float)


def turned(points, angle, shift=(0, 0)):
    """About the vertical, for points with or without a height."""
    moved, cos, sin = np.array(points, float), np.cos(angle), np.sin(angle)
    moved[..., :2] = moved[..., :2] @ [[cos, sin], [-sin, cos]] + shift
    return moved


def numbers(values):
    return " ".join(f"{value:.9g}" for value in np.ravel(values))


def box_geom(x, y, z=(0, 2), more=""):
    spans = np.array([x, y, z], float)
    size = numbers(np.diff(spans) / 2)
    return f'<geom type="box" pos="{numbers(spans.mean(axis=1))}" size="{size}" {more}/>'


def write_scene(folder, world, head="", name="scene"):
    path = folder / f"{name}.xml"
    path.write_text(f"<mujoco>{head}<worldbody>{world}</worldbody></mujoco>")
    return path


def scan_scene(folder, world, head="", name="scene"):
    return audit.scan(write_scene(folder, world, head, name), robot=ROBOT)


def read(path):
    return read_scene(from_path(path))


def two_rooms(doorway=(1.5, 2.5)):
    """A kitchen from x = 0 to 4 and a bedroom from 4 to 7, both 4 m deep."""
    kit = HouseKit()
    kit.room("Kitchen", [(0, 0), (4, 0), (4, 4), (0, 4)])
    kit.room("Bedroom", [(4, 0), (7, 0), (7, 4), (4, 4)])
    kit.walls_round([(0, 0), (7, 0), (7, 4), (0, 4)])
    kit.wall((4, 0), (4, 4), [doorway])
    return kit


def scan_kit(kit, tree, **options):
    return audit.scan(kit.write(tree), **{"robot": ROBOT} | options)


def ids_by_body(house):
    return {item.body: item.id for item in house.objects.values()}


def findings(house, code):
    return [finding for finding in house.manifest.findings if finding.code == code]
