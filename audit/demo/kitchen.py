"""A fitted kitchen in one style, whose units stand side by side under one worktop height."""

from dataclasses import replace

from audit.demo import furniture
from audit.demo.assets import Asset, Piece
from audit.demo.furniture import STEEL, WHITE, WOOD
from audit.demo.joinery import BOARD_M, add_door, add_drawer, add_shell, add_top, centred, inset

DEPTH_M, WALL_DEPTH_M = 0.6, 0.36
# Heights above the floor. They leave 0.24 m clear in a drawer, for a tall cup, and 0.46 m under it.
DRAWER_AT_M, WORKTOP_AT_M, TOP_M, WALL_CABINET_AT_M = 0.56, 0.87, 0.9, 1.52

_PLINTH_M, _BASIN_M, _WALL_CABINET_M = 0.06, 0.18, 0.6
_SLATE = (0.3, 0.3, 0.32)
# The fronts lie back from the worktop's edge, and their handles come just short of it.
_BACK, _FRONT = -DEPTH_M / 2, DEPTH_M / 2 - 0.03


def base_cabinet(width: float) -> Asset:
    x, y, z = centred(width), (_PLINTH_M, DRAWER_AT_M), (_BACK, _FRONT - BOARD_M)
    body = add_shell(Piece(), x, y, z)
    body.receptacle(inset(x, BOARD_M), inset(y, BOARD_M), inset(z, BOARD_M))
    add_door(body, x, y, z[1], hinged_left=True, grip_height=DRAWER_AT_M - 0.1)
    return _unit("Cabinet", "Base", width, _with_plinth(body, width))


def drawer(width: float) -> Asset:
    x, y, z = centred(width), (0.0, WORKTOP_AT_M - DRAWER_AT_M), (_BACK, _FRONT)
    body = add_shell(Piece(), x, y, z)
    add_drawer(body, x, inset(y, BOARD_M), z)
    return _unit("Drawer", "Base", width, body)


def worktop(width: float) -> Asset:
    body = add_top(Piece(colour=_SLATE), centred(width), centred(DEPTH_M), TOP_M - WORKTOP_AT_M)
    return _unit("CounterTop", "Base", width, body)


def wall_cabinet(width: float) -> Asset:
    x, y = centred(width), (0.0, _WALL_CABINET_M)
    z = (-WALL_DEPTH_M / 2, WALL_DEPTH_M / 2 - BOARD_M)
    body = add_shell(Piece(), x, y, z)
    body.receptacle(inset(x, BOARD_M), inset(y, BOARD_M), inset(z, BOARD_M))
    add_door(body, x, y, z[1], hinged_left=True, grip_height=0.1)
    return _unit("Cabinet", "Wall", width, body)


def sink(width: float) -> Asset:
    """A steel basin let into a worktop, with a tap behind it. The panel under it does not open."""
    x, z, bottom = centred(width), centred(DEPTH_M), TOP_M - _BASIN_M
    across, along = inset(x, 0.05), (_BACK + 0.11, _FRONT - 0.03)
    body = Piece().box(x, (_PLINTH_M, bottom - BOARD_M), (_BACK, _FRONT))
    add_shell(body, x, (bottom - BOARD_M, WORKTOP_AT_M), (_BACK, _FRONT), top=False, front=True)
    panel = inset(x, 0.02), inset((_PLINTH_M, WORKTOP_AT_M), 0.02), (_FRONT, _FRONT + 0.004)
    body.part("panel").box(*panel).colour = WHITE
    rim, level = body.part("rim"), (WORKTOP_AT_M, TOP_M)
    rim.box((x[0], across[0]), level, z).box((across[1], x[1]), level, z)
    rim.box(across, level, (z[0], along[0])).box(across, level, (along[1], z[1]))
    basin = add_shell(body.part("basin"), across, (bottom, TOP_M), along, top=False, front=True)
    basin.receptacle(inset(across, BOARD_M), (bottom + BOARD_M, TOP_M), inset(along, BOARD_M))
    tap, stem = body.part("tap"), _BACK + 0.055
    tap.post(0.016, (TOP_M, TOP_M + 0.28), z=stem)
    tap.box(centred(0.026), (TOP_M + 0.255, TOP_M + 0.28), (stem, stem + 0.17))
    tap.post(0.013, (TOP_M + 0.22, TOP_M + 0.26), z=stem + 0.157)
    for side in (-0.09, 0.09):
        tap.post(0.02, (TOP_M, TOP_M + 0.05), x=side, z=stem)
    rim.colour, basin.colour, tap.colour = _SLATE, STEEL, STEEL
    return _unit("Sink", "Base", width, _with_plinth(body, width))


def toaster() -> Asset:
    """The demo's, with a lever that stays up: MuJoCo's usual soft friction lets it creep down."""
    asset = furniture.toaster()
    for piece in asset.body.walk():
        if piece.joint:
            piece.joint["solimpfriction"], piece.colour = "0.9999 0.9999 0.001", _SLATE
    return replace(asset, id="Kit_Toaster")


def _with_plinth(body: Piece, width: float) -> Piece:
    body.part("plinth").box(centred(width), (0, _PLINTH_M), (_BACK, _FRONT - 0.06)).colour = _SLATE
    return body


def _unit(kind: str, tier: str, width: float, body: Piece) -> Asset:
    for piece in body.walk():
        if piece.name == "handle":
            piece.colour = _SLATE
        elif piece.joint:  # A camera must be able to tell each front from the next.
            piece.colour = WHITE
    return Asset(kind, f"Kit_{tier}_{kind}_{round(100 * width)}", body, WOOD)
