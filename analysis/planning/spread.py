"""How one parameter varies between people."""

import math
from dataclasses import dataclass

import numpy as np

from analysis.models import Parameter

Bounds = tuple[float, float]


@dataclass(frozen=True)
class Spread:
    """The beta distribution with this mean and standard deviation, stretched over the parameter's bounds.

    One family serves all: it is nearly normal far from both bounds, nearly gamma close to one, and never leaves them.
    """

    mean: float
    sd: float = 0

    def draw(self, bounds: Bounds, people: int, rng: np.random.Generator) -> np.ndarray:
        low, high = bounds
        if self.sd < 1e-12:
            return np.full(people, float(self.mean))
        place, size = (self.mean - low) / (high - low), (self.widest_sd(bounds) / self.sd) ** 2 - 1
        return low + (high - low) * rng.beta(place * size, (1 - place) * size, people)

    def widest_sd(self, bounds: Bounds) -> float:
        """Reached only if everyone sits on a bound."""
        return math.sqrt((self.mean - bounds[0]) * (bounds[1] - self.mean))


def from_prior(parameter: Parameter, preset: str) -> Spread:
    """The mean and standard deviation of the prior within the bounds. With no prior, it is flat."""
    prior = parameter.prior_for(preset)
    low, high = np.clip(prior.reach if prior else parameter.bounds, *parameter.bounds)
    values = np.linspace(low, high, 20_001)[1::2]  # Midpoints, since a density may be infinite at an end.
    log_density = np.zeros(len(values))
    if prior:
        log_x, log_rest, linear, square = prior.terms
        log_density = linear * values + square * values**2
        for factor, base in ((log_x, values), (log_rest, 1 - values)):
            if factor and base.min() > 0:
                log_density += factor * np.log(base)
    weights = np.exp(log_density - log_density.max())
    mean = np.average(values, weights=weights)
    return Spread(float(mean), math.sqrt(np.average((values - mean) ** 2, weights=weights)))
