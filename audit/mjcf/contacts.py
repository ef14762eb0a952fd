"""Which geoms MuJoCo lets touch: masks, welds, parent and child, excludes and explicit pairs."""

from collections.abc import Iterable, Sequence
from itertools import product

import numpy as np

from audit.mjcf.bodies import Bodies
from audit.mjcf.roots import Body, Geom
from navmesh.packed import Flags, Ints

Pair = tuple[str, str]


def explicit_pairs(bodies: Bodies) -> list[Pair]:
    """Geoms that touch whatever their masks and their bodies."""
    if bodies.linked is None:
        pairs = bodies.documents[0].root.iterfind("contact/pair")
        return [(pair.get("geom1", ""), pair.get("geom2", "")) for pair in pairs]
    model = bodies.linked.model
    numbers = zip(model.pair_geom1, model.pair_geom2, strict=True)
    return [(model.geom(one).name, model.geom(other).name) for one, other in numbers]


def _excluded_pairs(bodies: Bodies) -> list[Pair]:
    if bodies.linked is None:
        pairs = bodies.documents[0].root.iterfind("contact/exclude")
        return [(pair.get("body1", ""), pair.get("body2", "")) for pair in pairs]
    model = bodies.linked.model
    numbers = (divmod(int(signature), 1 << 16) for signature in model.exclude_signature)
    return [(model.body(one).name, model.body(other).name) for one, other in numbers]


class ContactRules:
    """For solids, where `sources` gives the one of `geoms` that each is from."""

    def __init__(self, bodies: Bodies, geoms: Sequence[Geom], sources: Ints) -> None:
        tree = [body for root in bodies.roots for body in root.tree]
        numbers = {"world": 0} | {body.name: k for k, body in enumerate(tree, 1)}

        def weld_of(body: Body | None) -> int:
            return numbers[weld.name] if body and (weld := body.weld) else 0

        self._welds = np.array([0, *map(weld_of, tree)])
        self._weld_above = np.array([0, *(weld_of(body.parent) for body in tree)])
        rows = [(numbers[geom.body], geom.contype, geom.conaffinity) for geom in geoms]
        self._solids = np.array(rows, np.int64).reshape(-1, 3)[sources]
        self._sources = sources
        self._excluded = _PairSet(
            (numbers[one], numbers[other])
            for one, other in _excluded_pairs(bodies)
            if one in numbers and other in numbers
        )
        pairs = explicit_pairs(bodies)
        named = {geom.name: [k] for k, geom in enumerate(geoms)} if pairs else {}
        self._paired = _PairSet(
            both
            for one, other in pairs
            for both in product(named.get(one, ()), named.get(other, ()))
        )
        self._is_off = bodies.documents[0].is_disabled("contact")
        self._filters_parent = not bodies.documents[0].is_disabled("filterparent")

    def can_touch(self, these: Ints, those: Ints) -> Flags:
        """A row for each of `these` solids, and a column for each of `those`."""
        if self._is_off:
            return np.zeros((len(these), len(those)), bool)
        body, contype, conaffinity = self._solids[these].T[:, :, None]
        their_body, their_contype, their_conaffinity = self._solids[those].T
        touch: Flags = ((contype & their_conaffinity) | (conaffinity & their_contype)) != 0
        if touch.any():
            weld, their_weld = self._welds[body], self._welds[their_body]
            touch &= weld != their_weld
            if self._filters_parent:
                # What is fixed to the world is no one's parent: a door does meet its own carcass.
                related = self._weld_above[weld] == their_weld
                related |= self._weld_above[their_weld] == weld
                touch &= ~related | (weld == 0) | (their_weld == 0)
            touch &= ~self._excluded.has(body, their_body)
        return touch | self._paired.has(self._sources[these, None], self._sources[those])


class _PairSet:
    """Unordered pairs of numbers."""

    def __init__(self, pairs: Iterable[tuple[int, int]]) -> None:
        keys = [min(pair) << 32 | max(pair) for pair in pairs]
        self._keys = np.array([*sorted(keys), np.iinfo(np.int64).max])

    def has(self, ones: Ints, others: Ints) -> Flags:
        keys = np.minimum(ones, others) << 32 | np.maximum(ones, others)
        return np.asarray(self._keys[np.searchsorted(self._keys, keys)] == keys)
