"""Square cells that list the boxes touching them, so that a query only meets its neighbours."""

import math
from typing import NamedTuple

import numpy as np

from navmesh.compiled import kernel, leaf
from navmesh.packed import Floats, Ints, bounds

_MAX_CELLS_ACROSS = 1000


class Grid(NamedTuple):
    """Cell `row * columns + column` lists `items[starts[cell]:starts[cell + 1]]`, in order."""

    x: float
    y: float
    cell_m: float
    columns: int
    rows: int
    starts: Ints
    items: Ints


def build_grid(boxes: Floats, cell_m: float) -> Grid:
    low, high = bounds(np.ascontiguousarray(boxes) if len(boxes) else np.zeros((1, 4)))
    (x, y), (width, depth) = low[:2].tolist(), (high[2:] - low[:2]).tolist()
    cell_m = max(cell_m, max(width, depth) / _MAX_CELLS_ACROSS)
    columns, rows, nothing = int(width / cell_m) + 1, int(depth / cell_m) + 1, np.empty(0, np.int64)
    frame = Grid(x, y, cell_m, columns, rows, nothing, nothing)
    starts, items = _fill(frame, boxes)
    return frame._replace(starts=starts, items=items)


@leaf
def column_of(grid: Grid, x: float) -> int:
    return math.floor(min(max((x - grid.x) / grid.cell_m, 0.0), grid.columns - 1.0))


@leaf
def row_of(grid: Grid, y: float) -> int:
    return math.floor(min(max((y - grid.y) / grid.cell_m, 0.0), grid.rows - 1.0))


@leaf
def row_span(grid: Grid, row: int, left: float, right: float) -> tuple[int, int]:
    """The range of `items` for one row's cells from `left` to `right`. Items may repeat."""
    base = row * grid.columns
    return grid.starts[base + column_of(grid, left)], grid.starts[base + column_of(grid, right) + 1]


@leaf
def overlapping(
    grid: Grid, boxes: Floats, left: float, bottom: float, right: float, top: float, found: Ints
) -> int:
    """Writes each box that meets the given one into `found`, once, and returns how many."""
    count = 0
    first_row, first_column = row_of(grid, bottom), column_of(grid, left)
    for row in range(first_row, row_of(grid, top) + 1):
        for column in range(first_column, column_of(grid, right) + 1):
            cell = row * grid.columns + column
            for slot in range(grid.starts[cell], grid.starts[cell + 1]):
                item = grid.items[slot]
                if boxes[item, 0] > right or boxes[item, 2] < left:
                    continue
                if boxes[item, 1] > top or boxes[item, 3] < bottom:
                    continue
                # Only the first cell that both boxes touch reports it.
                if column != first_column and column != column_of(grid, boxes[item, 0]):
                    continue
                if row == first_row or row == row_of(grid, boxes[item, 1]):
                    found[count] = item
                    count += 1
    return count


@kernel
def _fill(grid: Grid, boxes: Floats) -> tuple[Ints, Ints]:
    starts = np.zeros(grid.columns * grid.rows + 2, np.int64)
    items = np.empty(0, np.int64)
    for counting in (True, False):
        for item in range(len(boxes)):
            first, last = column_of(grid, boxes[item, 0]), column_of(grid, boxes[item, 2])
            for row in range(row_of(grid, boxes[item, 1]), row_of(grid, boxes[item, 3]) + 1):
                for cell in range(row * grid.columns + first, row * grid.columns + last + 1):
                    if counting:
                        starts[cell + 2] += 1
                    else:
                        items[starts[cell + 1]] = item
                        starts[cell + 1] += 1
        if counting:
            for cell in range(1, len(starts)):
                starts[cell] += starts[cell - 1]
            items = np.empty(starts[-1], np.int64)
    return starts[:-1], items
