"""However a scene is edited between scans, no address ever comes to mean another thing."""

import numpy as np
import pytest
import shapely

from audit import Robot
from tests.cabinets import body, carcass, door, drawer, scan, site
from tests.small_scenes import box_geom

ROBOTS = ["rby1", "rby1", "franka", Robot(name="small", radius_m=0.2, footprint_m=(0.3, 0.3))]
SLOTS = [(x, y) for x in (1.0, 3.0, 5.0) for y in (1.0, 3.0)]
# Pieces of floor, each a room of its own, by the x at which it starts.
ISLANDS = (-12.0, -6.0, 8.0)


class Flat:
    """Each piece is told by its width, each shelf by its height, and each joint by its range.

    So what an address means can be read off a manifest with no help from names.
    """

    def __init__(self, rng):
        self.rng, self.pieces, self.islands, self.made = rng, {}, set(), 0
        # The widths of the pieces with no name that have moved, which may get new addresses.
        self.strayed = set()

    def edit(self):
        rng, empty = self.rng, [slot for slot in SLOTS if slot not in self.pieces]
        slot = list(self.pieces)[rng.integers(len(self.pieces))] if self.pieces else None
        edit = rng.choice(
            ["add", "add", "move", "swap", "swap", "remove", "shelf", "shelf", "floor"]
        )
        if edit == "floor":
            self.islands ^= {rng.choice(ISLANDS)}
        elif (edit == "add" or slot is None) and empty:
            self.made += 1
            kind = rng.choice(["bookcase", "dresser", "cabinet"])
            self.pieces[empty[rng.integers(len(empty))]] = {
                "kind": kind,
                "name": f"{kind}{self.made}" if rng.random() < 0.4 else "",
                "width": 0.5 + 0.01 * self.made,
                "shelves": {0.6},
            }
        elif edit == "move" and empty:
            self.pieces[empty[0]] = self._lift(slot)
        elif edit == "swap" and len(self.pieces) > 1:
            other = next(at for at in self.pieces if at != slot)
            self.pieces[slot], self.pieces[other] = self._lift(other), self._lift(slot)
        elif edit == "remove":
            del self.pieces[slot]
        elif edit == "shelf":
            self.pieces[slot]["shelves"] ^= {rng.choice([0.3, 0.6, 0.9])}

    def _lift(self, slot):
        piece = self.pieces.pop(slot)
        if not piece["name"]:
            self.strayed.add(round(piece["width"], 2))
        return piece

    def bodies(self):
        floors = [((x, x + 4), (0, 4)) for x in self.islands] + [((0, 7), (0, 5))]
        texts = [body("floor", *(box_geom(x, y, (-0.1, 0)) for x, y in floors))]
        texts += [self._piece(slot, **piece) for slot, piece in self.pieces.items()]
        return list(self.rng.permutation(texts))

    def _piece(self, slot, kind, name, width, shelves):
        x, tag = (0, width), f"part{width:.2f}"
        if kind == "bookcase":
            sides = [box_geom((at, at + 0.02), (4, 4.5), (0, 1.2)) for at in (-0.02, width)]
            parts = [*sides, *(box_geom(x, (4, 4.5), (z - 0.02, z)) for z in shelves)]
        elif kind == "dresser":
            parts = [carcass(x), drawer(tag, x, travel=width / 2)]
        else:
            inside = site(f"{tag}Receptacle", x, (4.02, 4.48), (0.5, 1.0))
            parts = [carcass(x), inside, door(tag, x, turn=1 + width)]
        text = body(name, *parts, more=f'pos="{slot[0] - width / 2} {slot[1] - 4} 0"')
        return (
            text
            if name
            else text.replace(f'name="{tag}_slide"', "").replace(f'name="{tag}_hinge"', "")
        )


def meanings(house):
    for room in house.rooms.values():
        yield room.name, round(shapely.Polygon(room.polygon).bounds[0])
    for item in house.objects.values():
        width = round(item.size[0], 2)
        yield item.id, width
        yield from ((joint.id, (width, joint.open)) for joint in item.joints)
        yield from ((volume.id, (width, volume.height_m)) for volume in item.volumes)


def _is_among(meaning, widths):
    """A piece measures its width, or that and its two sides."""
    return isinstance(meaning, float) and bool({meaning, round(meaning - 0.04, 2)} & widths)


@pytest.mark.parametrize("seed", range(8))
def test_no_address_changes_its_meaning_or_is_lost_while_its_thing_stays(tmp_path, seed):
    rng = np.random.default_rng(seed)
    flat, ever, last = Flat(rng), {}, {}
    for _ in range(14):
        for _ in range(rng.integers(1, 3)):
            flat.edit()
        robot = ROBOTS[rng.integers(len(ROBOTS))]
        house = scan(tmp_path, *flat.bodies(), out=tmp_path / "out", robot=robot)
        now = dict(meanings(house))
        for address, meaning in now.items():
            assert ever.setdefault(address, meaning) == meaning, address
        kept = {meaning: address for address, meaning in now.items()}
        strayed = [address for address, width in last.items() if _is_among(width, flat.strayed)]
        for address, meaning in last.items():
            if not any(address.startswith(owner) for owner in strayed):
                assert kept.get(meaning, address) == address
        last = now
        flat.strayed.clear()
    assert len(ever) > 8


def test_two_things_with_no_name_that_swap_places_do_not_swap_addresses(tmp_path):
    shapes = ['type="cylinder" size=".04 .05"', 'type="box" size=".15 .1 .05"']
    floor, sizes = body("floor", box_geom((0, 4), (0, 4), (-0.1, 0))), {}
    for order in (shapes, shapes[::-1]):
        things = [
            f'<body pos="{x} 2 .05"><freejoint/><geom {shape}/></body>'
            for x, shape in enumerate(order, 1)
        ]
        for item in scan(tmp_path, floor, *things, out=tmp_path / "out").objects.values():
            assert sizes.setdefault(item.id, item.size) == item.size
    assert len(sizes) == 4
