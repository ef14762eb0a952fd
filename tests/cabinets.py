"""Plain MJCF for a walled room and for furniture in it, written as users' own scenes are."""

import audit
from tests.small_scenes import box_geom, write_scene

RADIANS = '<compiler angle="radian"/>'
GROUND = '<geom name="ground" type="plane" size="0 0 .1"/>'
GHOST = 'contype="0" conaffinity="7"'


def body(name, *children, more=""):
    named = f'name="{name}"' if name else ""
    return f"<body {named} {more}>{''.join(children)}</body>"


def wall_geoms(width=6.0, depth=5.0, more=""):
    sides = [((-0.1, 0), (0, depth)), ((width, width + 0.1), (0, depth))]
    sides += [((-0.1, width + 0.1), y) for y in ((-0.1, 0), (depth, depth + 0.1))]
    return [box_geom(x, y, (0, 2.4), more) for x, y in sides]


WALLS = body("walls", *wall_geoms())
# The 0.35 m disk's free floor in the empty room.
FREE_M2 = 5.3 * 4.3


def site(name, x, y, z):
    return box_geom(x, y, z, f'name="{name}"').replace("<geom", "<site")


def carcass(x, y=(4.0, 4.5), z=(0.5, 1.1), more=""):
    """A box of 2 cm boards round these spans, on a base, open to the south."""
    (left, right), (_, back), (low, high) = x, y, z
    wide = (left - 0.02, right + 0.02)
    return "".join(
        box_geom(*spans, more)
        for spans in (
            (wide, y, (0, low)),
            (wide, y, (high, high + 0.02)),
            ((left - 0.02, left), y, z),
            ((right, right + 0.02), y, z),
            (wide, (back, back + 0.02), (0, high + 0.02)),
        )
    )


def door(name, x, z=(0.48, 1.12), hinge="left", front=4.0, turn=1.57, more="", inside=""):
    """A leaf 2 mm before a carcass, hinged at its outer corner, with a handle."""
    at, grip, limits = (
        (x[0], x[1] - 0.06, f"{-turn} 0") if hinge == "left" else (x[1], x[0] + 0.04, f"0 {turn}")
    )
    middle = sum(z) / 2
    return body(
        name,
        f'<joint name="{name}_hinge" pos="{at} {front - 0.022} 0" range="{limits}"/>',
        box_geom(x, (front - 0.022, front - 0.002), z, more),
        box_geom((grip, grip + 0.02), (front - 0.05, front - 0.022), (middle, middle + 0.1), more),
        inside,
    )


def drawer(name, x=(2.0, 2.6), more="", inside="", travel=0.4):
    """A tray that fills a `carcass` of the default depth, with its floor 0.8 m up."""
    tray = (x[0] + 0.01, x[1] - 0.01)
    return body(
        name,
        f'<joint name="{name}_slide" type="slide" axis="0 -1 0" range="0 {travel}"/>',
        box_geom(tray, (4.0, 4.48), (0.79, 0.8), more),
        box_geom(x, (3.978, 3.998), (0.5, 1.1), more),
        box_geom((tray[0] + 0.2, tray[0] + 0.3), (3.95, 3.978), (0.9, 0.92), more),
        site(f"{name}Receptacle", tray, (4.02, 4.46), (0.8, 0.95)),
        inside,
    )


def dresser(name="dresser", **options):
    return body(name, carcass((2.0, 2.6)), drawer(f"{name}_tray", **options))


def thing(name, x, y, z, half=0.04):
    cube = f'<geom type="box" size="{half} {half} {half}"/>'
    return body(name, "<freejoint/>", cube, more=f'pos="{x} {y} {z + half}"')


def scan(folder, *children, head="", name="scene", **options):
    return audit.scan(write_scene(folder, "".join(children), RADIANS + head, name), **options)


def scan_room(folder, *children, **options):
    return scan(folder, GROUND, WALLS, *children, **options)


def by_body(house):
    return {item.body: item for item in house.objects.values()}


def joint_named(house, name):
    return next(joint for joint in house.joints.values() if joint.name == name)
