"""From learning trials to a posterior, one independent group of people at a time."""

import warnings
import zlib
from contextlib import closing
from typing import NamedTuple

import numpy as np
import pandas as pd
import xarray as xr
from joblib import Parallel, delayed

from analysis.bayes.density import priors_of, to_natural
from analysis.bayes.hierarchy import POPULATION_ROWS
from analysis.bayes.posterior import OVER_DRAWS, Posterior
from analysis.bayes.sampling import Chains, Report, sample_group
from analysis.models import Cohort, Model, pack, trial_log_likelihoods
from analysis.models.gradient import prepare
from experiment.progress import Progress

FEWEST_FOR_PROCESSES = 5
"""Starting them takes as long as sampling a few people."""


class _Group(NamedTuple):
    draws: xr.Dataset
    summary: xr.Dataset
    chains: Chains


def sample_cohort(model: Model, trials: pd.DataFrame, preset: str, pooled: bool, progress: Progress) -> Posterior:
    """Conditions share no parameter, and nor do unpooled people. Each is sampled alone, with the care that it needs."""
    priors, everyone = priors_of(model, preset), trials["participant"].unique()
    cohorts = {name: pack(model.task, rows) for name, rows in trials.groupby("condition" if pooled else "participant")}
    groups: list[_Group] = []

    def report(attempt: int = 1, share: float = 0) -> None:
        doing = f"Sampling {model.name}" + f", attempt {attempt}" * (attempt > 1)
        progress(round(100 * (len(groups) + share)), 100 * len(cohorts), doing)

    report()
    if pooled or len(cohorts) < FEWEST_FOR_PROCESSES:
        sampled = (_sample(model, cohort, priors, pooled, name, report) for name, cohort in cohorts.items())
    else:
        # One person's gradient is so quick that threads would only queue for Python's lock.
        jobs = (
            delayed(_sample)(model, cohort, priors, False, name, lambda *_: None) for name, cohort in cohorts.items()
        )
        sampled = Parallel(n_jobs=-1, return_as="generator")(jobs)
    with warnings.catch_warnings(), closing(sampled):
        warnings.filterwarnings("ignore", module="joblib")  # On Cancel it warns that results go unused.
        for group in sampled:
            groups.append(group)
            report()
    draws, summaries, chains = zip(*groups, strict=True)
    posterior = xr.concat(draws, "participant").sel(participant=everyone)
    if pooled:
        centres, log_spreads = (
            np.stack([each.rows[:, :, row] for each in chains], 2) for row in range(POPULATION_ROWS)
        )
        for ending, values in (("population", to_natural(centres, priors)), ("spread", np.exp(log_spreads))):
            names = [f"{name}_{ending}" for name in model.parameter_names]
            posterior.update(_named(names, values, "condition", np.array(list(cohorts), object)))
    sample_stats = xr.Dataset(
        {
            "diverging": (OVER_DRAWS, np.any([each.diverging for each in chains], axis=0)),
            "energy": (OVER_DRAWS, np.sum([each.energy for each in chains], axis=0)),
        },
        {name: posterior[name] for name in OVER_DRAWS},
    )
    summary = xr.concat(summaries, "participant", join="outer").sel(participant=everyone).drop_vars("trial")
    return Posterior(model, posterior, sample_stats, summary)


def waic(log_likelihoods: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each trial's WAIC on the deviance scale and its penalty, from log-likelihoods by draw and trial."""
    highest, penalty = log_likelihoods.max(axis=0), log_likelihoods.var(axis=0)
    return -2 * (highest + np.log(np.exp(log_likelihoods - highest).mean(axis=0)) - penalty), penalty


def _sample(model: Model, cohort: Cohort, priors: np.ndarray, pooled: bool, name: str, report: Report) -> _Group:
    # Seeded by name, so that a person's draws depend neither on the others nor on the number of cores.
    size, seed = len(cohort.people), zlib.crc32(name.encode())
    chains = sample_group(prepare(model, cohort), size, priors, pooled, seed, report)
    people = to_natural(chains.rows[:, :, -size:], priors)
    draws = _named(model.parameter_names, people, "participant", cohort.participants)
    return _Group(draws, _summary(model, cohort, people, chains), chains)


def _named(names: list[str], values: np.ndarray, dimension: str, labels: np.ndarray) -> xr.Dataset:
    # Single precision is far finer than the sampling error, and halves the file.
    variables = {name: ((*OVER_DRAWS, dimension), values[..., index].astype("f4")) for index, name in enumerate(names)}
    return xr.Dataset(variables, {"chain": range(len(values)), "draw": range(values.shape[1]), dimension: labels})


def _summary(model: Model, cohort: Cohort, people: np.ndarray, chains: Chains) -> xr.Dataset:
    """WAIC is taken one person at a time, since every trial at every draw would fill gigabytes."""
    size, scored = len(cohort.people), cohort.scored
    by_trial = np.full((size, np.bincount(cohort.person).max()), np.nan)
    penalties, nll = np.empty(size), np.empty(size)
    for index, person in enumerate(cohort.people):
        own, values = scored[person["start"] : person["stop"]], np.concatenate(people[:, :, index])
        scores, penalty = waic(trial_log_likelihoods(model, cohort, index, values))
        by_trial[index, np.flatnonzero(own)], penalties[index] = scores[own], penalty.sum()
        nll[index] = -trial_log_likelihoods(model, cohort, index, values.mean(axis=0, keepdims=True)).sum()
    columns = {
        "nll": nll,
        "waic": np.nansum(by_trial, axis=1),
        "p_waic": penalties,
        # A person's estimate is no better than their population's.
        "r_hat": np.maximum(chains.r_hat[-size:], chains.r_hat[:-size].max(initial=0)),
        "ess": np.minimum(chains.ess[-size:], chains.ess[:-size].min(initial=np.inf)),
        "bfmi": np.full(size, chains.bfmi),
        "divergences": np.full(size, chains.diverging.sum()),
    }
    variables = {name: ("participant", values) for name, values in columns.items()}
    return xr.Dataset(
        variables | {"trial_waic": (("participant", "trial"), by_trial)},
        {"participant": cohort.participants, "trial": range(by_trial.shape[1])},
    )
