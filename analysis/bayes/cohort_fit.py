"""From learning trials to a posterior, one independent group of people at a time."""

from functools import partial

import numpy as np
import pandas as pd
import xarray as xr

from analysis.bayes.density import priors_of, to_natural
from analysis.bayes.hierarchy import POPULATION_ROWS
from analysis.bayes.posterior import OVER_DRAWS, Posterior
from analysis.bayes.sampling import Chains, sample_group
from analysis.models import Cohort, Model, pack, trial_log_likelihoods
from analysis.models.gradient import prepare
from experiment.progress import Progress

BATCH = 6
"""Unpooled people are sampled a few at a time: enough to hide Python's overhead, few enough to repeat cheaply."""
STEPS_PER_PERSON = 100


def sample_cohort(model: Model, trials: pd.DataFrame, preset: str, pooled: bool, progress: Progress) -> Posterior:
    """Conditions share no parameter, so each population is sampled by itself."""
    priors, everyone = priors_of(model, preset), trials["participant"].unique()
    groups = trials.groupby("condition" if pooled else pd.factorize(trials["participant"])[0] // BATCH)
    draws, summaries, sampled = [], [], []

    def report(before: int, size: int, share: float, attempt: int) -> None:
        doing = f"Sampling {model.name}" + f", attempt {attempt}" * (attempt > 1)
        progress(round(STEPS_PER_PERSON * (before + size * share)), STEPS_PER_PERSON * len(everyone), doing)

    done = 0
    for number, (_, rows) in enumerate(groups):
        cohort = pack(model.task, rows)
        size = len(cohort.people)
        report(done, size, 0, 1)
        chains = sample_group(prepare(model, cohort), size, priors, pooled, 100 * number, partial(report, done, size))
        people = to_natural(chains.rows[:, :, -size:], priors)
        draws.append(_named(model.parameter_names, people, "participant", cohort.participants))
        summaries.append(_summary(model, cohort, people, chains))
        sampled.append(chains)
        done += size
    posterior = xr.concat(draws, "participant").sel(participant=everyone)
    if pooled:
        centres, log_spreads = (
            np.stack([each.rows[:, :, row] for each in sampled], 2) for row in range(POPULATION_ROWS)
        )
        for ending, values in (("population", to_natural(centres, priors)), ("spread", np.exp(log_spreads))):
            names = [f"{name}_{ending}" for name in model.parameter_names]
            posterior.update(_named(names, values, "condition", np.array(list(groups.groups), object)))
    sample_stats = xr.Dataset(
        {
            "diverging": (OVER_DRAWS, np.any([each.diverging for each in sampled], axis=0)),
            "energy": (OVER_DRAWS, np.sum([each.energy for each in sampled], axis=0)),
        },
        {name: posterior[name] for name in OVER_DRAWS},
    )
    summary = xr.concat(summaries, "participant", join="outer").sel(participant=everyone).drop_vars("trial")
    return Posterior(model, posterior, sample_stats, summary)


def waic(log_likelihoods: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each trial's WAIC on the deviance scale and its penalty, from log-likelihoods by draw and trial."""
    highest, penalty = log_likelihoods.max(axis=0), log_likelihoods.var(axis=0)
    return -2 * (highest + np.log(np.exp(log_likelihoods - highest).mean(axis=0)) - penalty), penalty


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
