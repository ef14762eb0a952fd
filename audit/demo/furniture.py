"""Our own furniture and small things, from boxes and posts. Sizes are width, height and depth."""

from audit.demo.kit import Asset, Piece, Span

_BOARD = 0.018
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


def _span(size: float) -> Span:
    return -size / 2, size / 2


def _inset(span: Span, by: float) -> Span:
    return span[0] + by, span[1] - by


def _shell(body: Piece, x: Span, y: Span, z: Span, top: bool = True, front: bool = False) -> Piece:
    """Bottom, back and sides."""
    body.box(x, (y[0], y[0] + _BOARD), z).box(x, y, (z[0], z[0] + _BOARD))
    body.box((x[0], x[0] + _BOARD), y, z).box((x[1] - _BOARD, x[1]), y, z)
    if top:
        body.box(x, (y[1] - _BOARD, y[1]), z)
    return body.box(x, y, (z[1] - _BOARD, z[1])) if front else body


def _legs(body: Piece, x: Span, z: Span, height: float) -> Piece:
    for left in (x[0], x[1] - 0.05):
        for back in (z[0], z[1] - 0.05):
            body.box((left, left + 0.05), (0, height), (back, back + 0.05))
    return body


def _top(body: Piece, x: Span, z: Span, height: float) -> Piece:
    return body.box(x, (height - 0.03, height), z).receptacle(x, (height, height + 0.16), z)


def _drawer(body: Piece, x: Span, y: Span, z: Span, travel: float | None = None) -> None:
    x, y, z = _inset(x, _BOARD + 0.004), _inset(y, 0.006), (z[0] + _BOARD + 0.004, z[1])
    drawer = body.slide(
        f"drawer{len(body.children)}", (0, 0, 1), travel or round(0.75 * (z[1] - z[0]), 2)
    )
    _shell(drawer, x, y, z, top=False, front=True)
    drawer.receptacle(_inset(x, _BOARD), (y[0] + _BOARD, y[1]), _inset(z, _BOARD))
    middle, level = sum(x) / 2, sum(y) / 2
    drawer.part("handle").box(
        (middle - 0.06, middle + 0.06), (level - 0.008, level + 0.008), (z[1], z[1] + 0.025)
    )


def _door(
    body: Piece, x: Span, y: Span, front: float, hinged_left: bool, grip_height: float
) -> Piece:
    door = body.hinge(
        f"door{len(body.children)}",
        (x[not hinged_left], 0, front + _BOARD),
        (0, -1 if hinged_left else 1, 0),
    )
    door.box(_inset(x, 0.002), _inset(y, 0.002), (front + 0.001, front + _BOARD))
    grip = x[1] - 0.05 if hinged_left else x[0] + 0.05
    door.part("handle").box(
        (grip - 0.008, grip + 0.008),
        (grip_height - 0.05, grip_height + 0.05),
        (front + _BOARD, front + 0.04),
    )
    return door


def cabinet(
    width: float,
    height: float,
    depth: float,
    number: int = 1,
    hinged_left: bool = True,
    welded: bool = False,
) -> Asset:
    x, y, z = _span(width), (0.0, height), _span(depth)
    body = _shell(Piece(), x, y, z).receptacle(
        _inset(x, _BOARD), _inset(y, _BOARD), _inset(z, _BOARD)
    )
    door = _door(body, x, y, z[1], hinged_left, height - 0.12 if height > 0.65 else 0.1)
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
    x, z, body = _span(width), _span(depth), Piece()
    _shell(_legs(body, x, z, legs) if legs else body, x, (legs, height), z)
    if kind != "Drawer":
        _top(body, x, z, height)
    tall, wide = (height - legs - 0.03 - _BOARD) / rows, width / columns
    for row in range(rows):
        for column in range(columns):
            left, bottom = x[0] + column * wide, legs + _BOARD + row * tall
            _drawer(body, (left, left + wide), (bottom, bottom + tall), z, travel)
    return _asset(kind, body, number, WHITE if kind == "Drawer" else WOOD)


def table(kind: str, width: float, height: float, depth: float, number: int = 1) -> Asset:
    x, z = _span(width), _span(depth)
    return _asset(kind, _top(_legs(Piece(), x, z, height - 0.03), x, z, height), number)


def counter(width: float, depth: float = 0.6, number: int = 1) -> Asset:
    return _asset(
        "CounterTop", _top(Piece(), _span(width), _span(depth), 0.03), number, (0.3, 0.3, 0.32)
    )


def desk() -> Asset:
    x, z = _span(1.2), _span(0.6)
    body = _top(_legs(Piece(), x, z, 0.72), x, z, 0.75)
    _shell(body, (0.15, 0.6), (0.36, 0.72), z, top=False)
    for bottom in (0.38, 0.55):
        _drawer(body, (0.15, 0.6), (bottom, bottom + 0.17), z, 0.32)
    return _asset("Desk", body)


def fridge() -> Asset:
    x, z = _span(0.75), _span(0.64)
    body = _shell(Piece(), x, (0.05, 1.75), z).box(x, (0, 0.05), z)
    for bottom, top in ((0.068, 0.6), (0.62, 1.18), (1.22, 1.73)):
        body.box(x, (bottom - _BOARD, bottom), z).receptacle(
            _inset(x, _BOARD), (bottom, top), _inset(z, _BOARD)
        )
    _door(body, x, (0.05, 1.2), z[1], True, 1.05)
    _door(body, x, (1.2, 1.75), z[1], True, 1.35)
    return _asset("Fridge", body, colour=STEEL)


def dishwasher() -> Asset:
    x, y, z = _span(0.6), (0.1, 0.86), _span(0.56)
    body = _shell(Piece(), x, y, z).box(x, (0, 0.1), (z[0], z[1] - 0.05)).box(x, (0.5, 0.51), z)
    body.receptacle(_inset(x, _BOARD), (0.51, 0.83), _inset(z, _BOARD))
    door = body.hinge("door", (0, 0.12, z[1] + _BOARD), (1, 0, 0)).box(
        _inset(x, 0.002), (0.12, 0.855), (z[1] + 0.001, z[1] + _BOARD)
    )
    door.part("handle").box(_span(0.4), (0.78, 0.8), (z[1] + _BOARD, z[1] + 0.04))
    return _asset("Dishwasher", body, colour=STEEL)


def tub(
    kind: str, width: float, height: float, depth: float, inside: float, number: int = 1
) -> Asset:
    """Open at the top: a sink, a bin, a bath. `inside` is how deep it is."""
    x, z, bottom = _span(width), _span(depth), height - inside
    body = _shell(Piece(), x, (bottom - _BOARD, height), z, top=False, front=True)
    if bottom > 2 * _BOARD:
        body.box(x, (0, bottom - _BOARD), z)
    body.receptacle(_inset(x, _BOARD), (bottom, height), _inset(z, _BOARD))
    return _asset(kind, body, number, WHITE)


def hamper() -> Asset:
    asset = tub("LaundryHamper", 0.45, 0.6, 0.4, 0.58)
    asset.body.hinge("lid", (0, 0.6, -0.2), (-1, 0, 0)).box(_span(0.45), (0.601, 0.62), _span(0.4))
    return asset


def toaster() -> Asset:
    body = Piece().box(_span(0.17), (0, 0.19), _span(0.26))
    body.slide("lever", (0, -1, 0), 0.07).box(_span(0.04), (0.13, 0.15), (0.132, 0.16))
    return _asset("Toaster", body, colour=STEEL)


def seat(kind: str, width: float, depth: float, legs: float, arms: bool) -> Asset:
    x, z = _span(width), _span(depth)
    back = 0.18 if arms else 0.04
    body = (
        _legs(Piece(), x, z, legs).box(x, (legs, 0.45), z).box(x, (0.45, 0.85), (z[0], z[0] + back))
    )
    if arms:
        body.box((x[0], x[0] + 0.15), (0.45, 0.62), z).box((x[1] - 0.15, x[1]), (0.45, 0.62), z)
        body.receptacle(_inset(x, 0.15), (0.45, 0.65), (z[0] + back, z[1]))
    return _asset(kind, body, colour=CLOTH if arms else WOOD)


def bed() -> Asset:
    x, z = _span(1.5), _span(2.05)
    body = _legs(Piece(), x, z, 0.2).box(x, (0.2, 0.52), z).box(x, (0.2, 1.0), (z[0], z[0] + 0.05))
    return _asset(
        "Bed", body.receptacle(x, (0.52, 0.72), (z[0] + 0.05, z[1])), colour=(0.8, 0.82, 0.9)
    )


def shelving(width: float, levels: tuple[float, ...]) -> Asset:
    x, z = _span(width), _span(0.32)
    body = _shell(Piece(), x, (0, levels[-1] + 0.38), z)
    for level in levels:
        body.box(x, (level - _BOARD, level), z).receptacle(
            _inset(x, _BOARD), (level, level + 0.33), (z[0] + _BOARD, z[1])
        )
    return _asset("ShelvingUnit", body)


def toilet() -> Asset:
    body = Piece().box(_span(0.42), (0, 0.8), (-0.34, -0.14)).post(0.2, (0, 0.42), z=0.12)
    return _asset("Toilet", body.box(_span(0.3), (0, 0.42), (-0.14, 0.1)), colour=WHITE)


def doorway(width: float, number: int = 1, hinged_left: bool = True, fixed: bool = False) -> Asset:
    """Its leaf opens to the front."""
    x, clear = _span(width), _span(width - 0.06)
    body = (
        Piece("frame")
        .box((x[0], clear[0]), (0, 2.05), _span(0.1))
        .box((clear[1], x[1]), (0, 2.05), _span(0.1))
    )
    leaf = body.box(x, (2.02, 2.05), _span(0.1)).hinge(
        "door", (clear[not hinged_left], 0, 0.05), (0, -1 if hinged_left else 1, 0)
    )
    leaf.box(_inset(clear, 0.003), (0.01, 2.01), (0.015, 0.05))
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
    return _asset(kind, Piece().box(_span(width), (0, height), _span(depth)), number, colour)


def round_thing(
    kind: str,
    diameter: float,
    height: float,
    number: int = 1,
    colour: tuple[float, float, float] = WHITE,
) -> Asset:
    return _asset(kind, Piece().post(diameter / 2, (0, height)), number, colour)
