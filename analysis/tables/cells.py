"""From cells of text under anybody's names to values under ours, each held to its column's declaration."""

from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction

import numpy as np
import pandas as pd

from analysis.request import TableOptions
from analysis.tables.sheets import plain_name
from conditions.columns import PERSON_COLUMNS, TRIAL_COLUMNS, Column, TaskName
from conditions.errors import UserError

_SHARED_BY_ANY_TABLE = (
    # Another lab's Ultimatum Game may count its trials within blocks.
    *(column for column in TRIAL_COLUMNS["rewards"] if column.name == "block"),
    *(column for column in PERSON_COLUMNS if column.name == "believed_teacher"),
)
READABLE: dict[TaskName, dict[str, Column]] = {
    task: {column.name: column for column in (*columns, *_SHARED_BY_ANY_TABLE)}
    for task, columns in TRIAL_COLUMNS.items()
}
OUR_NAMES = tuple(dict.fromkeys(name for columns in READABLE.values() for name in columns))

NO_NUMBER = ("", "na", "n/a", "#n/a", "nan", "null", "none", "<na>")
"""How R, pandas, MATLAB and spreadsheets write a number that is not there."""
NUMBER = r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?"


def refuse_rows(bad: pd.Series, problem: Callable[[int], str]) -> None:
    """Name the first bad row by its number in the file, and count the rest."""
    if bad.any():
        rows = bad.index[bad]
        others = f" {len(rows):,} rows are like this." if len(rows) > 1 else ""
        raise UserError(f"Row {rows.min()}, {problem(rows.min())}{others}")


def rename(cells: pd.DataFrame, options: TableOptions) -> tuple[pd.DataFrame, dict[str, str]]:
    """The columns that we know, under our names; and what to call each in a message."""
    for ours in (*options.columns, *options.constants):
        if ours not in OUR_NAMES:
            raise UserError(
                f"Fairlab has no column {ours!r}. Its name goes first, and is one of {', '.join(OUR_NAMES)}."
            )
        if options.columns.get(ours) and ours in options.constants:
            raise UserError(f"{ours} is given both a column and a constant. Keep one of them.")
    given_away = {plain_name(theirs) for theirs in options.columns.values()}
    renamed, labels = {}, {}
    for ours in OUR_NAMES:
        theirs = options.columns.get(ours, "" if plain_name(ours) in given_away else ours)
        found = [name for name in cells.columns if theirs and plain_name(name) == plain_name(theirs)]
        if options.columns.get(ours) and found.count(theirs) == 1:
            found = [theirs]
        if ours in options.constants:
            renamed[ours] = pd.Series(_constant(ours, options.constants[ours]), cells.index, "str")
            labels[ours] = f"the constant {ours}"
        elif len(found) > 1:
            raise UserError(f"{len(found)} columns could be {ours}: {', '.join(found)}. Rename or delete all but one.")
        elif found:
            renamed[ours] = cells[found[0]]
            labels[ours] = f"column {found[0]}" + ("" if theirs == ours else f" (our {ours})")
        elif options.columns.get(ours):
            raise UserError(f"There is no column {theirs!r} to read {ours} from. It has {', '.join(cells.columns)}.")
    return pd.DataFrame(renamed, cells.index), labels


def _constant(name: str, text: str) -> str:
    if any(name in columns and columns[name].type is float for columns in READABLE.values()):
        with suppress(ValueError, ArithmeticError):
            return repr(float(Fraction(text))) if "/" in text else text
    return text


def parse(cells: pd.Series, column: Column, label: str, missing: tuple[str, ...]) -> pd.Series:
    """Text as `str` and numbers as float64, with NaN for no value."""
    # Most columns hold few different values, so each is parsed once.
    codes, different = cells.factorize()
    text = pd.Series(different)

    def refuse(bad: pd.Series, expected: str) -> None:
        if bad.any():
            refuse_rows(
                pd.Series(bad.to_numpy()[codes], cells.index),
                lambda row: (
                    f"{label}: expected {expected}, but found {cells[row][:60]!r}. Correct it; or, if it "
                    f"stands for no value, say so with --missing; or leave the column out with --column {column.name}=."
                ),
            )

    if column.type is str:
        text = text.str.normalize("NFC")  # A Mac may write an accent as a character of its own.
        values = text.mask(text.isin(("",) if column.name == "participant" else ("", *missing)))
        if column.allowed:
            values = values.str.lower()
    else:
        text = text.mask(text.str.lower().isin(NO_NUMBER) | text.isin(missing))
        has_comma = text.str.contains(",", regex=False)
        if text.str.contains(".", regex=False).any():
            refuse(has_comma, "a number with a decimal point, as on other rows")
        values = _numbers(text, column)
        refuse(text.notna() & ~np.isfinite(values), "a number")
        values = values.mask(values.isin(_numbers(pd.Series(missing, dtype="str"), column)))
        if column.type is int:
            refuse(values % 1 > 0, "a whole number")
        if column.low is not None and column.high is not None:
            refuse((values < column.low) | (values > column.high), f"a number from {column.low} to {column.high}")
        elif column.low is not None:
            refuse(values < column.low, f"{column.low} or more")
    if column.allowed:
        refuse(values.notna() & ~values.isin(column.allowed), "one of " + ", ".join(map(str, column.allowed)))
    return values.take(codes).set_axis(cells.index)


def _numbers(text: pd.Series, column: Column) -> pd.Series:
    """NaN for whatever is not a number."""
    text = text.str.replace(",", ".", regex=False).str.replace("−", "-", regex=False)
    scale: float | np.ndarray = 1.0
    if column.allowed == (0, 1):
        text = text.str.lower().replace({"true": "1", "false": "0"})
    if column.unit == "proportion":
        scale = np.where(text.str.endswith("%"), 100, 1)
        text = text.str.removesuffix("%").str.strip()
    return text.where(text.str.fullmatch(NUMBER)).astype("float64[pyarrow]").astype(float) / scale
