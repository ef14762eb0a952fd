"""`audit drive`."""


def drive() -> None:
    raise NotImplementedError
