"""Small houses for the tests of tasks, findings, drives and batches."""

from audit.demo import furniture
from audit.demo.kit import HouseKit


def rectangle(left, bottom, right, top):
    return [(left, bottom), (right, bottom), (right, top), (left, top)]


def one_room(name="house", kind="Kitchen", width=5.0, depth=4.0):
    kit = HouseKit(name)
    kit.room(kind, rectangle(0, 0, width, depth))
    kit.walls_round(rectangle(0, 0, width, depth))
    return kit


def two_rooms(kinds=("LivingRoom", "Bedroom"), doorway=(0.2, 1.2), name="house"):
    """Side by side, 4 m square each. With no `doorway`, there is no wall between them."""
    kit = HouseKit(name)
    kit.room(kinds[0], rectangle(0, 0, 4, 4))
    kit.room(kinds[1], rectangle(4, 0, 8, 4))
    kit.walls_round(rectangle(0, 0, 8, 4))
    if doorway:
        kit.wall((4, 0), (4, 4), [doorway])
    return kit


def furnished(name="house", width=5.0):
    kit = one_room(name, width=width)
    kit.place(furniture.chest("Dresser", 1.0, 0.8, 0.45, 2), 2.0, 3.7)
    kit.place(furniture.table("DiningTable", 0.8, 0.75, 0.6), 0.6, 0.5, 90)
    kit.place(furniture.round_thing("Mug", 0.08, 0.1), 0.6, 0.7, z=0.7505, free=True)
    return kit
