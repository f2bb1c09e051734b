"""Removing a person's data."""

import shutil

from experiment.study import Study


def withdraw(study: Study, participant: str, reason: str) -> None:
    shutil.rmtree(study.session_folder(participant))
