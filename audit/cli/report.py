"""`audit report`."""


def report() -> None:
    raise NotImplementedError
