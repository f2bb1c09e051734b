"""The quality checks of every person in a dataset."""

import pandas as pd

from analysis.dataset import Dataset
from conditions.design import Design
from experiment.quality import NUMBERS, check_person


def findings(dataset: Dataset, design: Design | None) -> pd.DataFrame:
    """One row for each person and check: `participant`, `check`, `value` and `problem`."""
    main = dataset.trials[dataset.trials.phase != "practice"]
    columns = {name: main[name].to_numpy() for name in NUMBERS if name in main}
    rows_of = main.groupby("participant").indices
    found = []
    for person in dataset.people.to_dict("records"):
        rows = rows_of.get(person["participant"], [])
        trials = {name: column[rows] for name, column in columns.items()}
        for each in check_person(trials, dataset.task, person, design):
            found.append((person["participant"], each.check, each.value, each.problem))
    return pd.DataFrame(found, columns=["participant", "check", "value", "problem"])
