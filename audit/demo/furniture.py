"""Our own furniture and small things, from boxes and posts. Sizes are width, height and depth."""

from audit.demo.assets import Asset, Piece
from audit.demo.joinery import (
    BOARD_M,
    add_door,
    add_drawer,
    add_legs,
    add_shell,
    add_top,
    centred,
    inset,
)

WHITE, STEEL, WOOD, CLOTH = (
    (0.94, 0.94, 0.92),
    (0.7, 0.72, 0.75),
    (0.72, 0.58, 0.42),
    (0.35, 0.48, 0.6),
)


def _asset(
    kind: str, body: Piece, number: int = 1, colour: tuple[float, float, float] = WOOD
) -> Asset:
    return Asset(kind, f"Demo_{kind}_{number}", body, colour)


def cabinet(
    width: float,
    height: float,
    depth: float,
    number: int = 1,
    hinged_left: bool = True,
    welded: bool = False,
) -> Asset:
    x, y, z = centred(width), (0.0, height), centred(depth)
    body = add_shell(Piece(), x, y, z).receptacle(
        inset(x, BOARD_M), inset(y, BOARD_M), inset(z, BOARD_M)
    )
    door = add_door(body, x, y, z[1], hinged_left, height - 0.12 if height > 0.65 else 0.1)
    door.joint = None if welded else door.joint
    return _asset("Cabinet", body, number, WHITE)


def chest(
    kind: str,
    width: float,
    height: float,
    depth: float,
    rows: int,
    columns: int = 1,
    legs: float = 0.08,
    travel: float | None = None,
    number: int = 1,
) -> Asset:
    """Drawers in a carcass. All but a kitchen's `Drawer` have a top to put things on."""
    x, z, body = centred(width), centred(depth), Piece()
    add_shell(add_legs(body, x, z, legs) if legs else body, x, (legs, height), z)
    if kind != "Drawer":
        add_top(body, x, z, height)
    tall, wide = (height - legs - 0.03 - BOARD_M) / rows, width / columns
    for row in range(rows):
        for column in range(columns):
            left, bottom = x[0] + column * wide, legs + BOARD_M + row * tall
            add_drawer(body, (left, left + wide), (bottom, bottom + tall), z, travel)
    return _asset(kind, body, number, WHITE if kind == "Drawer" else WOOD)


def table(kind: str, width: float, height: float, depth: float, number: int = 1) -> Asset:
    x, z = centred(width), centred(depth)
    return _asset(kind, add_top(add_legs(Piece(), x, z, height - 0.03), x, z, height), number)


def counter(width: float, depth: float = 0.6, number: int = 1) -> Asset:
    return _asset(
        "CounterTop",
        add_top(Piece(), centred(width), centred(depth), 0.03),
        number,
        (0.3, 0.3, 0.32),
    )


def desk() -> Asset:
    x, z = centred(1.2), centred(0.6)
    body = add_top(add_legs(Piece(), x, z, 0.72), x, z, 0.75)
    add_shell(body, (0.15, 0.6), (0.36, 0.72), z, top=False)
    for bottom in (0.38, 0.55):
        add_drawer(body, (0.15, 0.6), (bottom, bottom + 0.17), z, 0.32)
    return _asset("Desk", body)


def fridge() -> Asset:
    x, z = centred(0.75), centred(0.64)
    body = add_shell(Piece(), x, (0.05, 1.75), z).box(x, (0, 0.05), z)
    for bottom, top in ((0.068, 0.6), (0.62, 1.18), (1.22, 1.73)):
        body.box(x, (bottom - BOARD_M, bottom), z).receptacle(
            inset(x, BOARD_M), (bottom, top), inset(z, BOARD_M)
        )
    add_door(body, x, (0.05, 1.2), z[1], True, 1.05)
    add_door(body, x, (1.2, 1.75), z[1], True, 1.35)
    return _asset("Fridge", body, colour=STEEL)


def dishwasher() -> Asset:
    x, y, z = centred(0.6), (0.1, 0.86), centred(0.56)
    body = add_shell(Piece(), x, y, z).box(x, (0, 0.1), (z[0], z[1] - 0.05)).box(x, (0.5, 0.51), z)
    body.receptacle(inset(x, BOARD_M), (0.51, 0.83), inset(z, BOARD_M))
    door = body.hinge("door", (0, 0.12, z[1] + BOARD_M), (1, 0, 0)).box(
        inset(x, 0.002), (0.12, 0.855), (z[1] + 0.001, z[1] + BOARD_M)
    )
    door.part("handle").box(centred(0.4), (0.78, 0.8), (z[1] + BOARD_M, z[1] + 0.04))
    return _asset("Dishwasher", body, colour=STEEL)


def tub(
    kind: str, width: float, height: float, depth: float, inside: float, number: int = 1
) -> Asset:
    """Open at the top: a sink, a bin, a bath. `inside` is how deep it is."""
    x, z, bottom = centred(width), centred(depth), height - inside
    body = add_shell(Piece(), x, (bottom - BOARD_M, height), z, top=False, front=True)
    if bottom > 2 * BOARD_M:
        body.box(x, (0, bottom - BOARD_M), z)
    body.receptacle(inset(x, BOARD_M), (bottom, height), inset(z, BOARD_M))
    return _asset(kind, body, number, WHITE)


def hamper() -> Asset:
    asset = tub("LaundryHamper", 0.45, 0.6, 0.4, 0.58)
    asset.body.hinge("lid", (0, 0.6, -0.2), (-1, 0, 0)).box(
        centred(0.45), (0.601, 0.62), centred(0.4)
    )
    return asset


def toaster() -> Asset:
    body = Piece().box(centred(0.17), (0, 0.19), centred(0.26))
    body.slide("lever", (0, -1, 0), 0.07).box(centred(0.04), (0.13, 0.15), (0.132, 0.16))
    return _asset("Toaster", body, colour=STEEL)


def seat(kind: str, width: float, depth: float, legs: float, arms: bool) -> Asset:
    x, z = centred(width), centred(depth)
    back = 0.18 if arms else 0.04
    body = (
        add_legs(Piece(), x, z, legs)
        .box(x, (legs, 0.45), z)
        .box(x, (0.45, 0.85), (z[0], z[0] + back))
    )
    if arms:
        body.box((x[0], x[0] + 0.15), (0.45, 0.62), z).box((x[1] - 0.15, x[1]), (0.45, 0.62), z)
        body.receptacle(inset(x, 0.15), (0.45, 0.65), (z[0] + back, z[1]))
    return _asset(kind, body, colour=CLOTH if arms else WOOD)


def bed() -> Asset:
    x, z = centred(1.5), centred(2.05)
    body = (
        add_legs(Piece(), x, z, 0.2).box(x, (0.2, 0.52), z).box(x, (0.2, 1.0), (z[0], z[0] + 0.05))
    )
    return _asset(
        "Bed", body.receptacle(x, (0.52, 0.72), (z[0] + 0.05, z[1])), colour=(0.8, 0.82, 0.9)
    )


def shelving(width: float, levels: tuple[float, ...]) -> Asset:
    x, z = centred(width), centred(0.32)
    body = add_shell(Piece(), x, (0, levels[-1] + 0.38), z)
    for level in levels:
        body.box(x, (level - BOARD_M, level), z).receptacle(
            inset(x, BOARD_M), (level, level + 0.33), (z[0] + BOARD_M, z[1])
        )
    return _asset("ShelvingUnit", body)


def toilet() -> Asset:
    body = Piece().box(centred(0.42), (0, 0.8), (-0.34, -0.14)).post(0.2, (0, 0.42), z=0.12)
    return _asset("Toilet", body.box(centred(0.3), (0, 0.42), (-0.14, 0.1)), colour=WHITE)


def doorway(width: float, number: int = 1, hinged_left: bool = True, fixed: bool = False) -> Asset:
    """Its leaf opens to the front."""
    x, clear = centred(width), centred(width - 0.06)
    body = (
        Piece("frame")
        .box((x[0], clear[0]), (0, 2.05), centred(0.1))
        .box((clear[1], x[1]), (0, 2.05), centred(0.1))
    )
    leaf = body.box(x, (2.02, 2.05), centred(0.1)).hinge(
        "door", (clear[not hinged_left], 0, 0.05), (0, -1 if hinged_left else 1, 0)
    )
    leaf.box(inset(clear, 0.003), (0.01, 2.01), (0.015, 0.05))
    grip = clear[1] - 0.1 if hinged_left else clear[0] + 0.1
    leaf.part("handle").box((grip - 0.05, grip + 0.05), (0.99, 1.01), (-0.02, 0.085))
    leaf.joint = None if fixed else leaf.joint
    return _asset("Doorway", body, number, WHITE)


def block(
    kind: str,
    width: float,
    height: float,
    depth: float,
    number: int = 1,
    colour: tuple[float, float, float] = WHITE,
) -> Asset:
    return _asset(kind, Piece().box(centred(width), (0, height), centred(depth)), number, colour)


def round_thing(
    kind: str,
    diameter: float,
    height: float,
    number: int = 1,
    colour: tuple[float, float, float] = WHITE,
) -> Asset:
    return _asset(kind, Piece().post(diameter / 2, (0, height)), number, colour)
