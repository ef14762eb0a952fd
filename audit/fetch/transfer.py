"""Copies one file from a server or a folder, whole or not at all, and never waits for ever."""

import shutil
import threading
import time
import urllib.request
from collections.abc import Callable
from dataclasses import dataclass, field
from http.client import HTTPException
from pathlib import Path
from urllib.error import HTTPError
from urllib.parse import quote

from audit.version import VERSION
from navmesh import AuditError

_ATTEMPTS = 3
_PAUSE_S = 0.2
# A server that sends less than this in one timeout has stalled, even if it still drips.
_LEAST_BYTES = 1024


@dataclass
class Mirror:
    """`place` is a URL or a folder, laid out as `<type>/<source>/<version>/<file>`."""

    place: str
    timeout_s: float
    stopped: threading.Event = field(default_factory=threading.Event)

    def __post_init__(self) -> None:
        self.place = self.place.rstrip("/")
        if not self.is_url:
            folder = Path(self.place.removeprefix("file://")).expanduser()
            if not self.place or not folder.is_dir():
                raise AuditError(f"The source '{self.place}' is no folder or http(s) URL.")
            self.place = str(folder.absolute())

    @property
    def is_url(self) -> bool:
        return self.place.startswith(("http://", "https://"))

    def download(self, name: str, to: Path, check: Callable[[Path], object]) -> None:
        """`check` raises an AuditError if what came is damaged."""
        for attempt in range(1, _ATTEMPTS + 1):
            try:
                if self.is_url:
                    self._get(f"{self.place}/{quote(name)}", to)
                else:
                    shutil.copyfile(f"{self.place}/{name}", to)
                check(to)
                return
            except (AuditError, OSError, HTTPException, ValueError) as error:
                final = not self.is_url or (isinstance(error, HTTPError) and error.code == 404)
                if final or attempt == _ATTEMPTS or self.stopped.wait(_PAUSE_S * attempt):
                    raise AuditError(
                        f"Cannot fetch {self.place}/{name}: {self._reason(error)}. "
                        "What was fetched whole is kept, and a second run goes on from there."
                    ) from error

    def _get(self, url: str, to: Path) -> None:
        request = urllib.request.Request(url, headers={"User-Agent": f"house-audit/{VERSION}"})
        with (
            urllib.request.urlopen(request, timeout=self.timeout_s) as reply,
            to.open("wb") as file,
        ):
            deadline, mark = time.monotonic() + self.timeout_s, _LEAST_BYTES
            while piece := reply.read1(1 << 20):
                file.write(piece)
                if file.tell() >= mark:
                    deadline, mark = time.monotonic() + self.timeout_s, file.tell() + _LEAST_BYTES
                if time.monotonic() > deadline or self.stopped.is_set():
                    raise TimeoutError
            if reply.length:
                raise AuditError(f"it was cut short, {reply.length:,} bytes from its end")

    def _reason(self, error: Exception) -> str:
        cause = error if isinstance(error, HTTPError) else getattr(error, "reason", error)
        if isinstance(cause, TimeoutError):
            return f"the server stalled for {self.timeout_s:g} s (see --timeout)"
        return str(getattr(cause, "strerror", None) or cause).rstrip(".")
