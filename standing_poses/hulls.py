"""Whether two convex hulls come close, from their vertices alone (GJK)."""

import math

import numpy as np

from navmesh.compiled import kernel, leaf, leaf_inlined
from navmesh.packed import Flags, Floats, Packed, rows_between, unsigned
from navmesh.tolerances import GRAZE_M

Vector = tuple[float, float, float]


@leaf
def minus(a: Vector, b: Vector) -> Vector:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


@leaf
def along(a: Vector, share: float, b: Vector) -> Vector:
    return a[0] + share * b[0], a[1] + share * b[1], a[2] + share * b[2]


@leaf
def dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@leaf
def cross(a: Vector, b: Vector) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@leaf
def row(points: Floats, index: int) -> Vector:
    return points[index, 0], points[index, 1], points[index, 2]


@leaf
def transformed(transform: Floats, point: Vector) -> Vector:
    return (
        dot(row(transform, 0), point) + transform[0, 3],
        dot(row(transform, 1), point) + transform[1, 3],
        dot(row(transform, 2), point) + transform[2, 3],
    )


@leaf_inlined
def _support(points: Floats, first: int, last: int, direction: Vector) -> Vector:
    best, most = unsigned(first), -np.inf
    for index in rows_between(first, last):
        extent = dot(row(points, index), direction)
        if extent > most:
            best, most = index, extent
    return row(points, best)


@leaf_inlined
def _nearest_in_triangle(w: Vector, a: Vector, b: Vector) -> tuple[Vector, Vector, Vector, int]:
    """The point nearest the origin on a feature with `w` in it, and its other corners."""
    u, v = minus(a, w), minus(b, w)
    uu, uv, vv, uw, vw = dot(u, u), dot(u, v), dot(v, v), -dot(u, w), -dot(v, w)
    area, s, t = uu * vv - uv * uv, vv * uw - uv * vw, uu * vw - uv * uw
    if area > 1e-12 * uu * vv and s > 0 and t > 0 and s + t < area:
        normal = cross(u, v)
        return along((0.0, 0.0, 0.0), dot(normal, w) / dot(normal, normal), normal), a, b, 2
    on_a = along(w, min(max(uw / max(uu, 1e-30), 0.0), 1.0), u)
    on_b = along(w, min(max(vw / max(vv, 1e-30), 0.0), 1.0), v)
    if dot(on_a, on_a) <= dot(on_b, on_b):
        return on_a, a, a, 1
    return on_b, b, b, 1


@leaf
def hulls_touch(
    mover: Floats, count: int, shift: Vector, solids: Packed, index: int, margin: float
) -> bool:
    """Whether the hull of `mover[:count]`, shifted, is within `margin` of a solid."""
    first, last = solids.starts[index], solids.starts[index + 1]
    nearest = minus(along(row(mover, 0), 1.0, shift), row(solids.points, first))
    a = b = c = nearest
    corners = 1
    for _ in range(40):
        distance = math.sqrt(dot(nearest, nearest))
        if distance <= margin:
            return True
        own = _support(mover, 0, count, (-nearest[0], -nearest[1], -nearest[2]))
        w = minus(along(own, 1.0, shift), _support(solids.points, first, last, nearest))
        if dot(nearest, w) > margin * distance:
            return False
        nearest, p, q, kept = _nearest_in_triangle(w, a, b)
        if corners == 3:
            sides = dot(w, cross(a, b)), dot(w, cross(b, c)), dot(w, cross(c, a))
            base = dot(a, cross(b, c))
            if sides[0] * base < 0 and sides[1] * base < 0 and sides[2] * base < 0:
                return True
            for other in (a, b):
                found = _nearest_in_triangle(w, other, c)
                if dot(found[0], found[0]) < dot(nearest, nearest):
                    nearest, p, q, kept = found
        a, b, c, corners = w, p, q, kept + 1
    return True


@leaf
def is_sunk(hull: Floats, count: int, others: Packed, other: int, depth: float) -> bool:
    """Whether a shift by `depth`, along any axis, still leaves the two overlapping."""
    for shift in (
        (0.0, 0.0, 0.0),
        (0.0, 0.0, depth),
        (0.0, 0.0, -depth),
        (depth, 0.0, 0.0),
        (-depth, 0.0, 0.0),
        (0.0, depth, 0.0),
        (0.0, -depth, 0.0),
    ):
        if not hulls_touch(hull, count, shift, others, other, GRAZE_M):
            return False
    return True


@kernel
def sunk_pairs(own: Packed, others: Packed, depth: float) -> Flags:
    """Whether each of `own` is more than `depth` inside each of `others`."""
    sunk = np.zeros((len(own.boxes), len(others.boxes)), np.bool_)
    for solid in range(len(own.boxes)):
        points = own.points[own.starts[solid] : own.starts[solid + 1]]
        for other in range(len(others.boxes)):
            apart = False
            for axis in range(3):
                apart |= own.boxes[solid, axis] > others.boxes[other, axis + 3] - depth
                apart |= own.boxes[solid, axis + 3] < others.boxes[other, axis] + depth
            sunk[solid, other] = not apart and is_sunk(points, len(points), others, other, depth)
    return sunk


@leaf_inlined
def box_round(ends: Floats, margin: float) -> tuple[Vector, Vector]:
    """Of a segment, and a little more than `margin`. It rules out most solids cheaply."""
    (ax, ay, az), (bx, by, bz), pad = row(ends, 0), row(ends, 1), margin + GRAZE_M
    low = min(ax, bx) - pad, min(ay, by) - pad, min(az, bz) - pad
    return low, (max(ax, bx) + pad, max(ay, by) + pad, max(az, bz) + pad)


@leaf_inlined
def is_apart(boxes: Floats, index: int, low: Vector, high: Vector) -> bool:
    apart, at = False, unsigned(index)
    for axis in range(3):
        apart |= (boxes[at, axis] > high[axis]) | (boxes[at, axis + 3] < low[axis])
    return apart


@leaf_inlined
def segment_meets_box(ends: Floats, boxes: Floats, index: int, margin: float) -> bool:
    enter, leave = 0.0, 1.0
    for axis in (2, 0, 1):
        start, run = ends[0, axis], ends[1, axis] - ends[0, axis]
        low, high = boxes[index, axis] - margin - start, boxes[index, axis + 3] + margin - start
        if low > max(run, 0.0) or high < min(run, 0.0):
            return False
        if run != 0:
            enter = max(enter, min(low / run, high / run))
            leave = min(leave, max(low / run, high / run))
    return enter <= leave


@leaf_inlined
def segment_touches(ends: Floats, solids: Packed, index: int, margin: float) -> bool:
    if not segment_meets_box(ends, solids.boxes, index, margin):
        return False
    return hulls_touch(ends, len(ends), (0.0, 0.0, 0.0), solids, index, margin)
