"""`audit assets`."""


def assets() -> None:
    raise NotImplementedError
