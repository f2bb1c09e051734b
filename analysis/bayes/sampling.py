"""NUTS on one group of people, again and more carefully until the paper's diagnostics pass."""

import warnings
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import count

import numpy as np
import xarray as xr

from analysis.bayes import hierarchy
from analysis.bayes.density import unpooled
from analysis.bayes.diagnostics import LEAST_BFMI, LEAST_ESS, MOST_R_HAT
from analysis.models.gradient import Prepared

with warnings.catch_warnings(action="ignore", category=FutureWarning):  # ArviZ announces its next version.
    import arviz
    import nutpie
    from nutpie.compiled_pyfunc import from_pyfunc

CHAINS = 4
TUNING_DRAWS = 300
KEPT_DRAWS = 1000
TARGET_ACCEPTANCE = (0.88, 0.96, 0.995, 0.999)
MOST_ATTEMPTS = 5
MOST_THINNING = 4
LOOK_EVERY = 15
"""Waits of a tenth of a second between looks for a divergence, each of which copies the trace."""
Report = Callable[[int, float], None]
"""Called with an attempt's number, from 1, and the share of it that is done."""


@dataclass(frozen=True)
class Settings:
    tune: int
    draws: int
    target_accept: float = 0.8
    maxdepth: int = 8
    cores: int | None = None


PILOT = Settings(tune=100, draws=40, maxdepth=4)


@dataclass(frozen=True)
class Chains:
    rows: np.ndarray
    """By chain, draw, row and parameter, on the unbounded scales. A population's rows come before its people's."""
    diverging: np.ndarray
    """By chain and draw. A kept draw answers for those thinned out before the next."""
    energy: np.ndarray
    r_hat: np.ndarray
    """The worst of each row."""
    ess: np.ndarray
    bfmi: float

    @property
    def mixed(self) -> bool:
        return bool(self.r_hat.max() <= MOST_R_HAT and self.ess.min() >= LEAST_ESS and self.bfmi >= LEAST_BFMI)


class _Diverged(Exception):
    """One divergence fails an attempt, so it need not be finished."""


@dataclass(frozen=True)
class _Target:
    log_density: Callable[[np.ndarray], tuple[float, np.ndarray]]
    rows_at: Callable[[np.ndarray], np.ndarray]
    shape: tuple[int, int]


def sample_group(
    prepared: Prepared, n_people: int, priors: np.ndarray, pooled: bool, seed: int, report: Report
) -> Chains:
    """Divergences call for smaller steps and poor mixing for longer chains. The last attempt stands, passed or not."""

    def sketched(rows: np.ndarray) -> _Target:
        people = np.concatenate(rows[:, :: 1 + rows.shape[1] // 200, hierarchy.POPULATION_ROWS :])
        return _hierarchy(prepared, priors, hierarchy.sketch_from(people, prepared, priors))

    if pooled:
        blank = hierarchy.Sketch(np.zeros((n_people, len(priors))), np.zeros((n_people, len(priors), len(priors))))
        target = sketched(_sample(_hierarchy(prepared, priors, blank), PILOT, seed, lambda share: report(1, 0))[0])
    else:
        target = _Target(lambda point: unpooled(point, prepared, priors), np.copy, (n_people, len(priors)))
    # With many people someone nearly always has a cliff in their likelihood, so a population starts more carefully.
    caution, thinning = int(pooled), 1
    for attempt in range(1, MOST_ATTEMPTS + 1):
        settings = Settings(
            TUNING_DRAWS, KEPT_DRAWS * thinning, TARGET_ACCEPTANCE[caution], cores=None if pooled else 1
        )
        can_retry = attempt < MOST_ATTEMPTS and caution + 1 < len(TARGET_ACCEPTANCE)
        try:
            rows, statistics = _sample(target, settings, seed + attempt, partial(report, attempt), can_retry)
        except _Diverged:
            caution += 1
            continue
        chains = _diagnosed(rows, statistics, thinning)
        if chains.mixed or thinning == MOST_THINNING:
            break
        target, thinning = sketched(rows) if pooled else target, 2 * thinning
    return chains


def _hierarchy(prepared: Prepared, priors: np.ndarray, sketch: hierarchy.Sketch) -> _Target:
    def rows_at(rows: np.ndarray) -> np.ndarray:
        return np.vstack([rows[: hierarchy.POPULATION_ROWS], hierarchy.locate(rows, *sketch)[0]])

    shape = hierarchy.POPULATION_ROWS + len(sketch.pull), len(priors)
    return _Target(lambda point: hierarchy.pooled(point, prepared, priors, *sketch), rows_at, shape)


def _sample(
    target: _Target, settings: Settings, seed: int, report: Callable[[float], None], give_up: bool = False
) -> tuple[np.ndarray, xr.Dataset]:
    size, drawn = target.shape[0] * target.shape[1], [0]
    counter = count(1)

    def expand(point: np.ndarray) -> dict[str, np.ndarray]:
        drawn[0] = next(counter)
        return {"rows": target.rows_at(point.reshape(target.shape)).ravel()}

    def start(seed: int) -> np.ndarray:
        return np.random.default_rng(seed).uniform(-1, 1, size)

    expand(start(0)), target.log_density(start(0))  # Compile here, where an error keeps its traceback.
    model = from_pyfunc(
        size, lambda: target.log_density, lambda *seeds: expand, [np.dtype(float)], [(size,)], ["rows"],
        make_initial_point_fn=start,
    )  # fmt: skip
    sampler = nutpie.sample(
        model, chains=CHAINS, seed=seed, blocking=False, progress_bar=False, save_warmup=False, **vars(settings)
    )
    trace, waits = None, count(1)
    try:
        while trace is None:
            report(drawn[0] / (CHAINS * (settings.tune + settings.draws)))  # Cancel raises from here.
            with suppress(TimeoutError):
                trace = sampler.wait(timeout=0.1)
            if give_up and (trace is not None or next(waits) % LOOK_EVERY == 0):
                with warnings.catch_warnings(action="ignore"):  # ArviZ finds so few draws suspicious.
                    so_far = sampler.inspect() if trace is None else trace
                if "sample_stats" in so_far and so_far.sample_stats["diverging"].any():
                    raise _Diverged
    finally:
        if trace is None:
            sampler.cancel()
    return trace.posterior["rows"].to_numpy().reshape(CHAINS, -1, *target.shape), trace.sample_stats


def _diagnosed(rows: np.ndarray, statistics: xr.Dataset, thinning: int) -> Chains:
    kept, energy = rows[:, ::thinning], statistics["energy"].to_numpy()
    draws = xr.Dataset({"rows": (("chain", "draw", "row", "parameter"), kept)})
    with np.errstate(invalid="ignore", divide="ignore"):  # A chain that never moved has no variance, and fails.
        r_hat = np.nan_to_num(arviz.rhat(draws)["rows"].to_numpy(), nan=np.inf).max(axis=1)
        ess = np.nan_to_num(arviz.ess(draws)["rows"].to_numpy()).min(axis=1)
    diverging = statistics["diverging"].to_numpy().reshape(CHAINS, -1, thinning).max(axis=2)
    return Chains(kept, diverging, energy[:, ::thinning], r_hat, ess, float(arviz.bfmi(energy).min()))
