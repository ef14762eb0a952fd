"""Many convex shapes in one array, which is how compiled loops take them."""

from collections.abc import Sequence, Sized
from itertools import accumulate
from typing import Any, NamedTuple, cast

import numpy as np
import shapely
from numpy.typing import ArrayLike, NDArray

from navmesh.compiled import kernel, leaf, leaf_inlined

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Flags = NDArray[np.bool_]


class Packed(NamedTuple):
    """Shape `i` is `points[starts[i]:starts[i + 1]]`; `boxes[i]` is its low, then high corner.

    A solid is the convex hull of its 3D points. An outline is a convex polygon, counter-clockwise,
    which may have collapsed to two points or one.
    """

    points: Floats
    starts: Ints
    boxes: Floats

    @property
    def size(self) -> int:
        return len(self.boxes)

    def shape(self, index: int) -> Floats:
        return self.points[self.starts[index] : self.starts[index + 1]]

    def shapes(self) -> list[Floats]:
        return [self.shape(index) for index in range(self.size)]

    def take(self, indices: ArrayLike) -> "Packed":
        rows = np.ascontiguousarray(indices, dtype=np.int64)
        return Packed(*_gather(self.points, self.starts, rows), self.boxes.take(rows, axis=0))

    def first(self, count: int) -> "Packed":
        return Packed(
            self.points[: self.starts[count]], self.starts[: count + 1], self.boxes[:count]
        )

    def moved(self, transform: Floats) -> "Packed":
        """Solids under a 4x4 transform."""
        return from_starts(self.points @ transform[:3, :3].T + transform[:3, 3], self.starts)

    def hulls(self) -> NDArray[np.object_]:
        """Each shape seen from above, as a shapely geometry."""
        owner = np.repeat(np.arange(self.size), np.diff(self.starts))
        # A line needs two points, and a shape may have one.
        lines = shapely.linestrings(self.points[:, :2].repeat(2, axis=0), indices=owner.repeat(2))
        return np.asarray(shapely.convex_hull(lines))


def starts_of(counts: ArrayLike) -> Ints:
    return np.concatenate(([0], np.cumsum(counts, dtype=np.int64)))


def from_starts(points: Floats, starts: Ints) -> Packed:
    points = np.ascontiguousarray(points, dtype=np.float64)
    return Packed(points, starts, _boxes(points, starts))


def pack(shapes: Sequence[ArrayLike], dimensions: int) -> Packed:
    points = np.concatenate([np.empty((0, dimensions)), *shapes])
    return from_starts(points, starts_of(list(map(len, cast(Sequence[Sized], shapes)))))


def join(*groups: Packed) -> Packed:
    offsets = accumulate((len(group.points) for group in groups), initial=0)
    starts = [group.starts[1:] + offset for group, offset in zip(groups, offsets, strict=False)]
    return Packed(
        np.concatenate([group.points for group in groups]),
        np.concatenate([groups[0].starts[:1], *starts]),
        np.concatenate([group.boxes for group in groups]),
    )


@kernel
def bounds(rows: Floats) -> tuple[Floats, Floats]:
    """The least and the most of each column, many times faster than numpy down a narrow array."""
    low, high = np.full(rows.shape[1], np.inf), np.full(rows.shape[1], -np.inf)
    for row in range(len(rows)):
        for column in range(len(low)):
            low[column] = min(low[column], rows[row, column])
            high[column] = max(high[column], rows[row, column])
    return low, high


@kernel
def bounds_of(boxes: Floats) -> Floats:
    """The box round some boxes, of which there must be one at least."""
    box, high = bounds(boxes)
    for column in range(len(box) // 2, len(box)):
        box[column] = high[column]
    return box


@leaf
def unsigned(index: int) -> Any:
    """Spares a hot loop numba's test for a negative index. Only for indexing, not for sums."""
    return np.uint64(index)


@leaf
def rows_between(first: int, last: int) -> Any:
    return range(unsigned(first), unsigned(last))


@leaf_inlined
def fit_box(points: Floats, starts: Ints, boxes: Floats, shape: int) -> None:
    width = points.shape[1]
    for axis in range(width):
        low, high = np.inf, -np.inf
        for row in rows_between(starts[shape], starts[shape + 1]):
            low, high = min(low, points[row, axis]), max(high, points[row, axis])
        boxes[shape, axis], boxes[shape, width + axis] = low, high


@kernel
def _boxes(points: Floats, starts: Ints) -> Floats:
    boxes = np.empty((len(starts) - 1, 2 * points.shape[1]))
    for shape in range(len(boxes)):
        fit_box(points, starts, boxes, shape)
    return boxes


@kernel
def meeting(columns: Floats, low: Floats, high: Floats) -> Ints:
    """The 3D boxes that meet the given one. `columns` has a box in each column."""
    meets = np.ones(columns.shape[1], np.bool_)
    for axis in range(3):
        lows, highs, least, most = columns[axis], columns[axis + 3], low[axis], high[axis]
        for index in range(len(meets)):
            meets[index] &= (lows[index] <= most) & (highs[index] >= least)
    found, count = np.empty(len(meets), np.int64), 0
    for index in range(len(meets)):
        if meets[index]:
            found[count], count = index, count + 1
    return found[:count]


@kernel
def _gather(points: Floats, starts: Ints, shapes: Ints) -> tuple[Floats, Ints]:
    new_starts = np.zeros(len(shapes) + 1, np.int64)
    for k, shape in enumerate(shapes):
        new_starts[k + 1] = new_starts[k] + starts[shape + 1] - starts[shape]
    width, numbers = points.shape[1], points.ravel()
    taken = np.empty(new_starts[-1] * width)
    for k, shape in enumerate(shapes):
        source = numbers[starts[shape] * width : starts[shape + 1] * width]
        target = taken[new_starts[k] * width :]
        for at in range(len(source)):
            target[at] = source[at]
    return taken.reshape(new_starts[-1], width), new_starts
