"""Who is left out of a group's analyses, and why."""

import pandas as pd

from analysis.dataset import Dataset
from analysis.request import Exclusions
from analysis.tables import only
from experiment.quality import CHOICE, LEAST_RESPONSE_RATE


def exclude(dataset: Dataset, exclusions: Exclusions) -> tuple[Dataset, pd.DataFrame]:
    """Those who stay; and `participant` and `reason` for each who does not."""
    left_out = reasons(dataset, exclusions)
    return only(dataset, dataset.people.participant[~dataset.people.participant.isin(left_out.participant)]), left_out


def reasons(dataset: Dataset, exclusions: Exclusions) -> pd.DataFrame:
    main = dataset.trials[dataset.trials.phase != "practice"]
    rates = main[CHOICE[dataset.task]].notna().groupby(main.participant).mean().to_dict()
    found = []
    for person in dataset.people.to_dict("records"):
        why = []
        if exclusions.standard:
            if isinstance(person.get("excluded"), str) and person["excluded"]:
                why.append(f"excluded by the lab: {person['excluded']}")
            if person.get("state", "finished") != "finished":
                why.append(person["state"])
            if rates.get(person["participant"], 0) < LEAST_RESPONSE_RATE:
                why.append(f"answered under {LEAST_RESPONSE_RATE:.0%} of trials")
        if exclusions.doubters and person.get("believed_teacher") == 0:
            why.append("doubted the Teacher")
        if why:
            found.append((person["participant"], "; ".join(why)))
    return pd.DataFrame(found, columns=["participant", "reason"])
