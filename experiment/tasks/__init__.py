"""Each task, as a script that reads like its Methods.

A task's module has `response_keys(design)`, `run_trials(session)`, `run_trial(session, trial)` and
`ask_afterwards(session)`.
"""

from experiment.tasks import rewards, ultimatum

TASKS = {"rewards": rewards, "ultimatum": ultimatum}
