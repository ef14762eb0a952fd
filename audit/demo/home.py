"""The demo: a flat of 76 m², 9.5 m east to west by 8 m south to north."""

from audit.demo import furniture as f
from audit.demo.assets import Asset
from audit.demo.kit import XY, HouseKit

EAST, NORTH, WEST, SOUTH = 0, 90, 180, 270
RED, BLUE, GREEN, DARK = (0.8, 0.2, 0.2), (0.2, 0.35, 0.8), (0.25, 0.55, 0.3), (0.12, 0.12, 0.14)


def _rectangle(left: float, bottom: float, right: float, top: float) -> list[XY]:
    return [(left, bottom), (right, bottom), (right, top), (left, top)]


def build_home() -> HouseKit:
    home = HouseKit("demo", "demo")
    home.room("LivingRoom", _rectangle(0, 0, 5.7, 4.0))
    home.room("Kitchen", _rectangle(0, 4.0, 5.7, 8.0))
    home.room("Bedroom", _rectangle(5.7, 0, 9.5, 3.8))
    home.room("Bathroom", _rectangle(5.7, 3.8, 9.5, 6.0))
    home.room("Laundry", _rectangle(5.7, 6.0, 9.5, 8.0))
    for furnish in (_walls, _kitchen, _living_room, _bedroom, _bathroom, _laundry):
        furnish(home)
    return home


def spare_assets() -> list[Asset]:
    """In the library, and not in the house."""
    cracked = f.round_thing("Egg", 0.1, 0.01)
    cracked.id = "Demo_Egg_Cracked_1"
    return [
        cracked,
        f.table("Desk", 1.1, 0.75, 0.6, 2),
        f.chest("Dresser", 0.8, 1.1, 0.45, 4, number=2),
    ]


def _walls(home: HouseKit) -> None:
    home.wall((0, 0), (9.5, 0), [(4.45, 5.45)])
    home.wall((9.5, 0), (9.5, 8))
    home.wall((9.5, 8), (0, 8))
    home.wall((0, 8), (0, 0))
    home.wall((5.7, 0), (5.7, 8), [(2.6, 3.65), (4.0, 5.05), (6.15, 7.2)])
    home.wall((5.7, 3.8), (9.5, 3.8))
    home.wall((5.7, 6.0), (9.5, 6.0))
    home.place(f.doorway(1.0, 1, fixed=True), 4.95, 0, NORTH)
    home.place(f.doorway(1.05, 2, hinged_left=False), 5.701, 3.125, EAST, opened=True)
    home.place(f.doorway(1.05, 3), 5.701, 4.525, EAST, opened=True)
    home.place(f.doorway(1.05, 3), 5.701, 6.675, EAST, opened=True)
    pane = f.block("Window", 1.4, 1.1, 0.08, colour=(0.7, 0.85, 0.95))
    for x, y, facing in ((2.6, 0.005, NORTH), (0.005, 5.3, EAST), (9.495, 2.9, WEST)):
        home.place(pane, x, y, facing, z=0.95)


def _kitchen(home: HouseKit) -> None:
    row, top = 7.68, 0.9
    home.place(f.fridge(), 0.62, 7.64)
    for x in (1.3, 4.4):
        for level in range(3):
            home.place(
                f.chest("Drawer", 0.5, 0.255, 0.56, 1, legs=0), x, row, z=0.1 + 0.256 * level
            )
    home.place(f.cabinet(0.6, 0.77, 0.56, 1), 1.85, row, z=0.1)
    home.place(f.tub("Sink", 0.8, top, 0.6, 0.18), 2.55, 7.665)
    home.place(f.block("Faucet", 0.04, 0.25, 0.04, colour=f.STEEL), 2.55, 7.945, z=top)
    home.place(f.dishwasher(), 3.25, row)
    home.place(f.cabinet(0.6, 0.77, 0.56, 1), 3.85, row, z=0.1)
    home.place(f.counter(1.1, number=1), 1.6, 7.665, z=top - 0.03)
    home.place(f.counter(1.7, number=2), 3.8, 7.665, z=top - 0.03)
    for x in (1.35, 1.85, 3.85, 4.35):
        home.place(f.cabinet(0.5, 0.6, 0.38, 2), x, 7.775, z=1.52)
    home.place(f.tub("GarbageCan", 0.35, 0.55, 0.35, 0.53), 4.95, 7.75)
    home.place(f.toaster(), 4.35, 7.6, z=top)
    home.place(f.block("CoffeeMachine", 0.22, 0.34, 0.25, colour=DARK), 1.25, 7.8, z=top)
    home.place(f.table("DiningTable", 1.5, 0.75, 0.85), 1.9, 5.1)
    for x, y, facing in ((1.5, 4.5, NORTH), (2.3, 4.5, NORTH), (0.95, 5.1, EAST)):
        home.place(f.seat("Chair", 0.42, 0.44, 0.41, arms=False), x, y, facing, free=True)
    things = [
        *(
            (
                f.round_thing("Cup", 0.08, 0.1, 1 + k % 2, (BLUE, RED)[k % 2]),
                1.75 + 0.2 * k,
                5.35,
                0.75,
            )
            for k in range(3)
        ),
        (f.block("KeyChain", 0.08, 0.012, 0.04, 1, BLUE), 2.5, 5.2, 0.75),
        *((f.round_thing("Plate", 0.2, 0.02), 3.2, 7.55, top + 0.02 * k) for k in range(4)),
        *(
            (f.round_thing("Bowl", 0.14, 0.06), 3.55 + 0.17 * (k % 2), 7.52, top + 0.06 * (k // 2))
            for k in range(4)
        ),
        (f.round_thing("Mug", 0.085, 0.095, colour=GREEN), 1.3, 7.52, 0.1 + 0.512 + 0.042),
        (f.round_thing("Apple", 0.075, 0.07, colour=RED), 1.85, 7.52, top),
        (f.round_thing("Egg", 0.045, 0.055), 0.7, 7.45, 0.62),
        (f.round_thing("Bottle", 0.08, 0.25), 0.5, 7.45, 0.62),
    ]
    _scatter(home, things)


def _living_room(home: HouseKit) -> None:
    home.place(f.chest("TVStand", 1.4, 0.45, 0.4, 1, 2), 0.25, 2.0, EAST)
    home.place(f.block("Television", 1.1, 0.65, 0.08, colour=DARK), 0.16, 2.0, EAST, z=0.45)
    home.place(f.table("CoffeeTable", 1.0, 0.42, 0.55), 2.0, 2.0, EAST)
    home.place(f.seat("Sofa", 2.0, 0.88, 0.17, arms=True), 3.75, 1.9, WEST)
    home.place(f.table("SideTable", 0.45, 0.55, 0.45, 2), 3.8, 0.6, WEST)
    home.place(f.round_thing("FloorLamp", 0.3, 1.6, colour=(0.95, 0.9, 0.7)), 3.8, 0.2)
    home.place(f.round_thing("HousePlant", 0.42, 1.1, colour=GREEN), 0.32, 0.32)
    home.place(f.shelving(0.9, (0.4, 0.8, 1.2)), 0.2, 3.55, EAST)
    things = [
        (f.block("RemoteControl", 0.17, 0.022, 0.05, colour=DARK), 2.1, 1.75, 0.42),
        (f.block("Newspaper", 0.28, 0.01, 0.2), 2.0, 2.3, 0.42),
        (f.block("Pillow", 0.35, 0.12, 0.35, colour=(0.9, 0.7, 0.3)), 3.6, 2.5, 0.45),
        (f.block("Book", 0.16, 0.03, 0.22, 1, RED), 0.23, 3.5, 0.8),
    ]
    _scatter(home, things)


def _bedroom(home: HouseKit) -> None:
    home.place(f.bed(), 8.43, 0.82, WEST)
    home.place(f.chest("SideTable", 0.45, 0.55, 0.4, 1, legs=0.3), 9.25, 2.0, WEST)
    home.place(f.chest("Dresser", 1.2, 0.85, 0.45, 3, 2), 7.9, 3.53, SOUTH)
    home.place(f.desk(), 6.05, 0.75, EAST)
    things = [
        (f.block("KeyChain", 0.08, 0.012, 0.04, 2, RED), 9.13, 2.12, 0.55),
        (f.block("AlarmClock", 0.1, 0.08, 0.05, colour=DARK), 9.3, 2.1, 0.55),
        (f.block("Pen", 0.14, 0.012, 0.012, colour=BLUE), 6.2, 1.1, 0.75),
        (f.block("Book", 0.16, 0.03, 0.22, 2, GREEN), 6.2, 0.7, 0.75),
        (f.block("Pillow", 0.35, 0.12, 0.55, 2), 9.15, 1.25, 0.52),
    ]
    _scatter(home, things)


def _bathroom(home: HouseKit) -> None:
    home.place(f.tub("Bathtub", 2.1, 0.55, 0.75, 0.42), 9.08, 4.9, WEST)
    home.place(f.tub("Sink", 0.6, 0.85, 0.45, 0.14, 2), 7.0, 5.73)
    home.place(f.toilet(), 8.0, 5.62)
    home.place(f.table("Stool", 0.4, 0.45, 0.35), 8.3, 4.03, NORTH)
    things = [
        (f.block("Towel", 0.25, 0.04, 0.18, colour=(0.5, 0.75, 0.85)), 8.3, 4.08, 0.45),
        (f.round_thing("SoapBottle", 0.06, 0.12, colour=GREEN), 7.15, 5.65, 0.71),
    ]
    _scatter(home, things)


def _laundry(home: HouseKit) -> None:
    home.place(f.block("WashingMachine", 0.6, 0.85, 0.6), 9.15, 7.63, WEST)
    home.place(f.block("ClothesDryer", 0.6, 0.85, 0.6), 9.15, 7.0, WEST)
    home.place(f.hamper(), 7.6, 7.7)


def _scatter(home: HouseKit, things: list[tuple[Asset, float, float, float]]) -> None:
    for asset, x, y, z in things:
        home.place(asset, x, y, z=z + 0.0005, free=True)
