"""How far to trust a fit: the codes in the fits table's `flags`, and what each one asks of the reader."""

import numpy as np

from analysis.fitting.estimate import Estimates
from analysis.fitting.objective import axes, to_unit
from analysis.models import Cohort, Model
from analysis.models.cohort import LAYOUTS

ADVICE = {
    "no_answers": "No trial could be scored, so there is no fit. Check the session, and leave this person out.",
    "missing_data": "This person lacks {}, so this model has no fit. Compare without this model to keep them in.",
    "few_answers": "Under 80% of trials were answered. The fit stands on few trials: leave it out of group results.",
    "one_choice": "Nearly every answer was the same, which any model can mimic. Do not interpret the parameters.",
    "like_guessing": "The model does no better than guessing, by AIC. Do not interpret its parameters, and check "
    "that the person understood the task.",
    "at_bound": "At the edge of the allowed range: {}. Read that as 'this far or further', or fit with priors (MAP).",
    "undetermined": "The data do not pin down {}: the 95% interval covers over half of the range searched. Report "
    "the interval, not the estimate, or fit with priors (MAP).",
    "starts_disagree": "Hardly any of the search's starts reached this optimum, so it may be a fluke of these trials. "
    "The likelihood is the best found, but check the parameters against a fit with priors (MAP).",
    "not_converged": "The sampler did not pass its diagnostics, even with longer chains and smaller steps. Do not rely "
    "on this row's estimates or WAIC.",
}
ONE_CHOICE_SHARE = 0.98


def explain(flags: str) -> list[str]:
    """A cell of the `flags` column, such as 'at_bound:decay; like_guessing', in words."""
    named: dict[str, list[str]] = {}
    for flag in filter(None, flags.split("; ")):
        code, _, name = flag.partition(":")
        named.setdefault(code, []).append(name)
    return [ADVICE.get(code, code).format(", ".join(names)) for code, names in named.items()]


def person_flags(cohort: Cohort) -> dict[str, np.ndarray]:
    """For each flag that no model changes, who has it."""
    scored, choice = cohort.count(cohort.scored), cohort.trials["choice"]
    counts = [cohort.count(cohort.scored & (choice == action)) for action in range(LAYOUTS[cohort.task].actions)]
    return {
        "no_answers": scored == 0,
        "few_answers": (scored > 0) & (cohort.count(choice >= 0) < 0.8 * np.bincount(cohort.person)),
        "one_choice": (scored > 0) & (np.max(counts, axis=0) >= ONE_CHOICE_SHARE * scored),
    }


def fit_flags(model: Model, estimates: Estimates, priors_of: str | None) -> dict[str, np.ndarray]:
    space = axes(model, priors_of)
    best, low, high = (to_unit(values, space) for values in (estimates.parameters, estimates.low, estimates.high))
    at_bound, wide = np.abs(best - 0.5) > 0.5 - 1e-4, high - low > 0.5
    guessing = 2 * estimates.n_trials * np.log(LAYOUTS[model.task].actions)
    return {
        "like_guessing": estimates.aic >= guessing,
        **{f"at_bound:{name}": at_bound[:, axis] for axis, name in enumerate(model.parameter_names)},
        **{f"undetermined:{name}": wide[:, axis] for axis, name in enumerate(model.parameter_names)},
        "starts_disagree": (estimates.agreeing_starts < 2) & (estimates.n_trials > 0),
    }


def as_cells(flags: dict[str, np.ndarray]) -> list[str]:
    codes = np.array(list(flags))
    return ["; ".join(codes[row]) for row in np.column_stack(list(flags.values()))]
