"""The look that all figures share, and saving them."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from navmesh import AuditError
from reports.files.disk import write_whole
from reports.files.text import printable

# Okabe and Ito's palette, which colour-blind readers can tell apart.
BLUE, SKY, GREEN, YELLOW = "#0072b2", "#56b4e9", "#009e73", "#f0e442"
ORANGE, RED, PURPLE = "#e69f00", "#d55e00", "#cc79a7"
INK, GREY, PALE = "#22262b", "#6b7280", "#cfd4da"
SERIES = (BLUE, ORANGE, GREEN, PURPLE, SKY, RED)

DPI = 150
_SETTINGS: dict[Any, Any] = {
    "text.parse_math": False,  # A name such as $x^$ is text.
    "text.usetex": False,
    "figure.autolayout": False,
    "figure.constrained_layout.use": False,
    "savefig.bbox": None,
    "text.hinting": "no_hinting",
    "text.color": INK,
    "font.family": "DejaVu Sans",
    "font.size": 9,
    "axes.titlesize": 10.5,
    "axes.titleweight": "bold",
    "axes.titlelocation": "left",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": GREY,
    "axes.axisbelow": True,
    "grid.color": "#e5e7eb",
    "legend.frameon": False,
    "legend.fontsize": 8.5,
    "svg.fonttype": "none",
    "svg.hashsalt": "house-audit",  # The same figure gives the same bytes.
}


@contextmanager
def styled() -> Iterator[None]:
    """Figures must be both made and rendered under this. It also works as a decorator."""
    with matplotlib.rc_context(_SETTINGS), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        yield


def new_figure(width_in: float, height_in: float, fitted: bool = True) -> Figure:
    figure = Figure((width_in, height_in), DPI, layout="constrained" if fitted else None)
    FigureCanvasAgg(figure)
    return figure


def short(text: str, limit: int = 40) -> str:
    """One line that fits. Both ends are kept, since addresses differ at the end."""
    line = printable(text).replace("\n", " ")
    return line if len(line) <= limit else f"{line[: limit - 9]}…{line[-8:]}"


def check_suffix(file: Path, *allowed: str) -> None:
    if file.suffix.lower() not in allowed:
        raise AuditError(f"Cannot draw {file}: its name must end in {' or '.join(allowed)}.")


@styled()
def save(figure: Figure, *files: Path) -> None:
    """As PNG or SVG, by each file's suffix."""
    for file in files:
        check_suffix(file, ".png", ".svg")
        stream = io.BytesIO()
        if file.suffix.lower() == ".svg":
            figure.savefig(stream, format="svg", metadata={"Date": None})
        else:
            figure.savefig(stream, format="png", dpi=figure.dpi)
        figure.set_layout_engine("none")  # The next format can keep this layout.
        write_whole(file, stream.getvalue())
