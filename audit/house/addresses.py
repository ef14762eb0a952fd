"""Looking things up by address, in any letter case."""

from typing import TypeVar

from audit.options import UnknownNameError

T = TypeVar("T")


class ByAddress(dict[str, T]):
    """`table[address]` also takes another letter case. `in` and `get` are exact."""

    def spelled(self, address: str) -> str | None:
        """The address as the manifest has it, or None if there is none like it."""
        if address in self:
            return address
        alike = [known for known in self if known.casefold() == address.casefold()]
        if len(alike) > 1:
            raise UnknownNameError(
                f"'{address}' could be {' or '.join(map(repr, alike))}. Give it in its own case."
            )
        return alike[0] if alike else None

    def __missing__(self, address: str) -> T:
        spelled = self.spelled(address) if isinstance(address, str) else None
        if spelled is None:
            raise KeyError(address)
        return self[spelled]
