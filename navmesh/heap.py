"""A binary min-heap in caller-owned arrays, for the searches inside kernels."""

from navmesh.compiled import leaf
from navmesh.packed import Floats, Ints


@leaf
def push(keys: Floats, values: Ints, size: int, key: float, value: int) -> int:
    """Returns the new size."""
    slot = size
    while slot and keys[(slot - 1) // 2] > key:
        parent = (slot - 1) // 2
        keys[slot], values[slot] = keys[parent], values[parent]
        slot = parent
    keys[slot], values[slot] = key, value
    return size + 1


@leaf
def pop(keys: Floats, values: Ints, size: int) -> tuple[float, int, int]:
    """Returns the least key, its value and the new size."""
    key, value = keys[0], values[0]
    size -= 1
    slot, child = 0, 1
    while child < size:
        child += child + 1 < size and keys[child + 1] < keys[child]
        if keys[child] >= keys[size]:
            break
        keys[slot], values[slot] = keys[child], values[child]
        slot, child = child, 2 * child + 1
    keys[slot], values[slot] = keys[size], values[size]
    return key, value, size
