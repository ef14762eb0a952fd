"""`audit fetch`."""


def fetch() -> None:
    raise NotImplementedError
