"""Fitting by maximum likelihood or with priors, how far to trust each fit, and comparing models."""

from analysis.fitting.comparison import compare, left_out
from analysis.fitting.estimate import Estimates, fit_cohort
from analysis.fitting.fits import Fits, fit, profile_intervals
from analysis.fitting.flags import ADVICE, explain
from analysis.fitting.warming import warm_up

__all__ = [
    "ADVICE", "Estimates", "Fits", "compare", "explain", "fit", "fit_cohort", "left_out", "profile_intervals",
    "warm_up",
]  # fmt: skip
