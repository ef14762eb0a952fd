"""Figures of a calibration."""

from collections.abc import Iterator
from functools import partial
from textwrap import fill

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from reports.plots.chart import Chart
from reports.plots.plan import marker
from reports.plots.style import BLUE, GREY, INK, ORANGE, SERIES, new_figure, short, styled
from reports.records.calibration import Calibration

_WINDOW = "#d9efe6"


def calibration_charts(calibration: Calibration) -> Iterator[Chart]:
    if calibration.base_speed.profile:
        caption = "The base on open floor: 5 m, with a right angle at each end."
        yield Chart("calibration_speed", caption, partial(speed_over_time, calibration))
    if calibration.drives.samples:
        caption = "Drives in physics. The fit counts more than distance, so it is no straight line."
        yield Chart("calibration_fit", caption, partial(time_against_distance, calibration))
    if calibration.grades:
        caption = "How long sampled episodes take, against each grade's window."
        yield Chart("calibration_episodes", caption, partial(episode_durations, calibration), True)


@styled()
def speed_over_time(calibration: Calibration) -> Figure:
    base = calibration.base_speed
    times, speeds, turns = np.transpose(base.profile)
    figure = new_figure(7.5, 4.2)
    upper, lower = figure.subplots(2, sharex=True)
    for axes, values, steady, name, unit, colour in (
        (upper, speeds, base.cruise_mps, "Speed", "m/s", BLUE),
        (lower, np.abs(turns), base.turn_radps, "Turning", "rad/s", ORANGE),
    ):
        axes.plot(times, values, color=colour)
        axes.axhline(steady, color=GREY, ls="--", lw=0.8, label=f"steady: {steady:.3g} {unit}")
        axes.set(ylabel=f"{name} ({unit})", ylim=(0, max(values.max(), steady, 0.01) * 1.3))
        axes.legend(loc="upper right", borderaxespad=0)
    lower.set_xlabel("Time (s)")
    upper.set_title(short(f"Speed over time, at the {base.pace} pace", 70))
    figure.supxlabel(fill(short(base.label, 300), 115), size=8, color=GREY)
    return figure


@styled()
def time_against_distance(calibration: Calibration) -> Figure:
    model, samples = calibration.timing_model, calibration.drives.samples
    rows = np.array([(s.distance_m, s.duration_s, s.predicted_s) for s in samples])
    held_out = np.array([sample.held_out for sample in samples])
    figure = new_figure(7.5, 4.2)
    left, right = figure.subplots(1, 2, sharey=True, width_ratios=(3, 2))
    left.vlines(*rows.T, color=GREY, linewidth=0.5)
    left.plot(rows[:, 0], rows[:, 2], "_", ms=10, color=INK, label="The fit, for that route")
    if np.ptp(rows[:, 0]) > 0:
        slope, offset = np.polyfit(rows[:, 0], rows[:, 1], 1)
        trend = f"Trend: {offset:.1f} s + {slope:.2f} s/m"
        left.axline((0, offset), slope=slope, color=GREY, ls="--", lw=0.8, label=trend)
    for chosen, name, symbol, colour in (
        (~held_out, "Fitted on", "o", BLUE),
        (held_out, "Held out", "^", ORANGE),
    ):
        left.plot(rows[chosen, 0], rows[chosen, 1], symbol, ms=4, color=colour, label=name)
        right.plot(rows[chosen, 2], rows[chosen, 1], symbol, ms=4, color=colour)
    top = max(rows[:, 1:].max(), 0.1) * 1.05
    right.plot([0, top], [0, top], color=INK, linewidth=0.8, zorder=1)
    left.set(xlabel="Length of the route (m)", ylabel="Time driven (s)", xlim=0, ylim=(0, top))
    left.set_title("Time against distance")
    right.set(xlabel="Time by the fit (s)", xlim=(0, top))
    error = f"Held-out error: {model.held_out_error:.1%}" if model.held_out else "None held out"
    right.set_title(error)
    figure.legend(loc="outside lower center", ncols=4)
    return figure


@styled()
def episode_durations(calibration: Calibration) -> Figure:
    grades = calibration.grades
    names = list(dict.fromkeys(outlook.times for grade in grades for outlook in grade.outlooks))
    figure = new_figure(12, 1.7 + 0.6 * max(len(names), 1))
    panels = figure.subplots(1, len(grades), sharey=True, squeeze=False)[0]
    for axes, grade in zip(panels, grades, strict=True):
        low, high = np.divide(grade.window_s, 60)
        axes.axvspan(low, high, color=_WINDOW, linewidth=0)
        longest = high
        for outlook in grade.outlooks:
            row, minutes = names.index(outlook.times), np.divide(outlook.durations_s, 60)
            # Spread over the row's height by the golden ratio, so that reruns look the same.
            heights = row + 0.45 * (np.arange(len(minutes)) * 0.618 % 1 - 0.5)
            colour = SERIES[row % len(SERIES)]
            axes.plot(minutes, heights, ".", ms=6, alpha=0.6, mew=0, color=colour)
            axes.vlines(outlook.duration_s.median / 60, row - 0.32, row + 0.32, color=INK, zorder=3)
            note = f"{outlook.share_inside:.0%}\ninside"
            axes.text(1, row, note, transform=axes.get_yaxis_transform(), ha="right", va="center")
            longest = max(longest, minutes.max(initial=0))
        if not grade.outlooks:
            axes.text(0.5, 0.5, "No episodes", transform=axes.transAxes, ha="center", color=GREY)
        axes.set(xlim=(0, longest * 1.25), xlabel="Episode duration (min)")
        axes.set_title(f"{grade.grade}: {low:g} to {high:g} min, {grade.episodes:,} episodes")
        axes.tick_params(axis="y", length=0)
    panels[0].set_yticks(
        range(len(names)), [fill(short(name, 110), 30) for name in names], size=8.5
    )
    panels[0].set(ylim=(max(len(names), 1) - 0.5, -0.5))
    handles = [Patch(color=_WINDOW, label="The grade's window"), marker("Median", "|", INK, 10)]
    figure.legend(handles=handles, loc="outside lower center", ncols=2)
    return figure
