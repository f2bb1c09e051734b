"""A set of fits in words, for a terminal."""

from collections import Counter
from textwrap import fill

import pandas as pd

from analysis.dataset import Dataset
from analysis.fitting.comparison import compare, left_out
from analysis.fitting.fits import Fits
from analysis.fitting.flags import explain

_MOST_LISTED = 20
_HEADINGS = {
    "model": "model", "aic": "AIC", "delta_aic": "above best", "aic_weight": "weight", "best_by_aic": "best for",
    "bic": "BIC", "delta_bic": "above best", "bic_weight": "weight", "best_by_bic": "best for",
}  # fmt: skip


def summary(dataset: Dataset, fits: Fits, excluded: pd.DataFrame) -> str:
    """`excluded` has the `participant` and `reason` of those whom the comparison should leave out."""
    absent = pd.concat([excluded, left_out(fits.table)]).drop_duplicates("participant")
    comparison = compare(fits.table[~fits.table["participant"].isin(absent["participant"])])
    parts = ["\n".join(dataset.notes), _comparison(comparison)]
    if len(dataset.people) == 1:
        best = fits.table.sort_values("aic").iloc[0]
        values = best.iloc[list(best.index).index("flags") + 1 :].dropna()
        parts.append(
            _listed(f"Best by AIC: {best['model']}", [f"{name} = {value:.3g}" for name, value in values.items()])
        )
        parts.append(_listed("Flags", explain(best["flags"])))
    else:
        parts.append(_listed("Flags (the table has each person's)", _flag_counts(fits.table["flags"])))
    parts.append(_listed("Left out of the comparison", [f"{who}: {why}" for who, why in absent.to_numpy()]))
    parts.append(_listed("Not fitted", [f"{name}: {why}" for name, why in fits.unavailable.items()]))
    return "\n\n".join(filter(None, parts))


def _comparison(table: pd.DataFrame) -> str:
    if table.empty:
        return "Nobody is left to compare the models on."
    people, trials = table["people"].iloc[0], table["n_trials"].iloc[0]
    formats = {name: ("{:.3f}" if "weight" in name else "{:.1f}").format for name in list(_HEADINGS)[1:]}
    text = table[list(_HEADINGS)].to_string(index=False, header=list(_HEADINGS.values()), formatters=formats)
    return f"Models compared on {people} {'person' if people == 1 else 'people'} and {trials} scored trials:\n{text}"


def _flag_counts(cells: pd.Series) -> list[str]:
    counts = Counter(code for cell in cells for code in {flag.partition(":")[0] for flag in cell.split("; ") if flag})
    return [
        f"{code}, {count} of {len(cells)} fits. {explain(f'{code}:a named parameter')[0]}"
        for code, count in sorted(counts.items())
    ]


def _listed(title: str, lines: list[str]) -> str:
    shown = lines[:_MOST_LISTED] + [f"and {len(lines) - _MOST_LISTED} more"] * (len(lines) > _MOST_LISTED)
    wrapped = [fill(line, 100, initial_indent="  ", subsequent_indent="    ") for line in shown]
    return "\n".join([f"{title}:", *wrapped]) if lines else ""
