"""Fits Navigate-to time to the features of the routes that were driven."""

import numpy as np

from audit.house.travel_time import FEATURES
from navmesh.packed import Flags, Floats
from reports.records.calibration import Pace, TimingModel


def fit_timing(features: Floats, seconds: Floats, held_out: Flags, pace: Pace) -> TimingModel:
    weights, error = _least_squares(features, seconds, held_out)
    return TimingModel(
        pace=pace,
        intercept_s=weights[0],
        coefficients=dict(zip(FEATURES, weights[1:], strict=True)),
        fitted_on=int((~held_out).sum()),
        held_out=int(held_out.sum()),
        held_out_error=error,
        held_out_error_without_slowing=_least_squares(features[:, :2], seconds, held_out)[1],
    )


def _least_squares(features: Floats, seconds: Floats, held_out: Flags) -> tuple[list[float], float]:
    """On the share of the time, so that short drives count as much as long ones."""
    design = np.column_stack([np.ones(len(seconds)), features]) / seconds[:, None]
    weights = np.linalg.lstsq(design[~held_out], np.ones((~held_out).sum()), rcond=1e-8)[0].round(5)
    return (weights + 0.0).tolist(), round(float(np.abs(design[held_out] @ weights - 1).mean()), 4)
