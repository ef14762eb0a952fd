"""`audit view`."""


def view() -> None:
    raise NotImplementedError
