"""The parts that our furniture is made of."""

from audit.demo.assets import Piece, Span

BOARD_M = 0.018


def centred(size: float) -> Span:
    return -size / 2, size / 2


def inset(span: Span, by: float) -> Span:
    return span[0] + by, span[1] - by


def add_shell(
    body: Piece, x: Span, y: Span, z: Span, top: bool = True, front: bool = False
) -> Piece:
    """Bottom, back and sides."""
    body.box(x, (y[0], y[0] + BOARD_M), z).box(x, y, (z[0], z[0] + BOARD_M))
    body.box((x[0], x[0] + BOARD_M), y, z).box((x[1] - BOARD_M, x[1]), y, z)
    if top:
        body.box(x, (y[1] - BOARD_M, y[1]), z)
    return body.box(x, y, (z[1] - BOARD_M, z[1])) if front else body


def add_legs(body: Piece, x: Span, z: Span, height: float) -> Piece:
    for left in (x[0], x[1] - 0.05):
        for back in (z[0], z[1] - 0.05):
            body.box((left, left + 0.05), (0, height), (back, back + 0.05))
    return body


def add_top(body: Piece, x: Span, z: Span, height: float) -> Piece:
    return body.box(x, (height - 0.03, height), z).receptacle(x, (height, height + 0.16), z)


def add_drawer(body: Piece, x: Span, y: Span, z: Span, travel: float | None = None) -> None:
    x, y, z = inset(x, BOARD_M + 0.004), inset(y, 0.006), (z[0] + BOARD_M + 0.004, z[1])
    drawer = body.slide(
        f"drawer{len(body.children)}", (0, 0, 1), travel or round(0.75 * (z[1] - z[0]), 2)
    )
    add_shell(drawer, x, y, z, top=False, front=True)
    drawer.receptacle(inset(x, BOARD_M), (y[0] + BOARD_M, y[1]), inset(z, BOARD_M))
    middle, level = sum(x) / 2, sum(y) / 2
    drawer.part("handle").box(
        (middle - 0.06, middle + 0.06), (level - 0.008, level + 0.008), (z[1], z[1] + 0.025)
    )


def add_door(
    body: Piece, x: Span, y: Span, front: float, hinged_left: bool, grip_height: float
) -> Piece:
    door = body.hinge(
        f"door{len(body.children)}",
        (x[not hinged_left], 0, front + BOARD_M),
        (0, -1 if hinged_left else 1, 0),
    )
    door.box(inset(x, 0.002), inset(y, 0.002), (front + 0.001, front + BOARD_M))
    grip = x[1] - 0.05 if hinged_left else x[0] + 0.05
    door.part("handle").box(
        (grip - 0.008, grip + 0.008),
        (grip_height - 0.05, grip_height + 0.05),
        (front + BOARD_M, front + 0.04),
    )
    return door
