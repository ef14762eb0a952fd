"""The cheapest order in which to visit a few places."""

import numpy as np

from navmesh import AuditError
from navmesh.packed import Floats

MAX_STOPS = 16


def cheapest_order(costs: Floats) -> tuple[list[int], float]:
    """Starts at place 0, visits all the others and ends anywhere. Exact (Held-Karp)."""
    stops = len(costs) - 1
    if stops > MAX_STOPS:
        raise AuditError(f"The cheapest order of {stops} targets is past the limit of {MAX_STOPS}.")
    if stops == 0 or not np.isfinite(costs).all():
        return list(range(1, stops + 1)), 0.0 if stops == 0 else np.inf
    bits, subsets = 1 << np.arange(stops), np.arange(1 << stops)
    sizes = ((subsets[:, None] & bits) > 0).sum(axis=1)
    # best[visited, last]: the cheapest way through a subset that ends at one of its places.
    best = np.full((len(subsets), stops), np.inf)
    best[bits, np.arange(stops)] = costs[0, 1:]
    for size in range(1, stops):
        for last in range(stops):
            before = subsets[(sizes == size) & (subsets & bits[last] == 0)]
            best[before | bits[last], last] = (best[before] + costs[1:, last + 1]).min(axis=1)
    order, visited = [int(best[-1].argmin())], len(subsets) - 1
    while len(order) < stops:
        visited ^= bits[order[-1]]
        order.append(int((best[visited] + costs[1:, order[-1] + 1]).argmin()))
    return [stop + 1 for stop in reversed(order)], float(best[-1].min())
