"""`audit phase0`."""


def phase0() -> None:
    raise NotImplementedError
