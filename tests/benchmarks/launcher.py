"""The testing day's actions on a study of full-length sessions: python -m tests.benchmarks.launcher [SESSIONS] [xlsx]

The baseline is to read and parse every log with the standard library, which any tool that keeps no summary must do.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from conditions.design import preset_design
from experiment.enrol import enrol
from experiment.log import appending
from experiment.machine import fairlab_command
from experiment.record import Options
from experiment.study import Study
from tests.day.people import sit

OPEN_THE_LAUNCHER = """
import os, sys
from PyQt5.QtWidgets import QApplication
from pathlib import Path
import launcher
from experiment.gui.window import Launcher
from analysis.gui.viewer import Viewer
app = QApplication([])
window = Launcher(Viewer())
window.show()
if sys.argv[1:]:
    window.open_study(Path(sys.argv[1]))
    while not window.roster.topLevelItemCount():
        app.processEvents()
window.grab()
window.close()
os._exit(0)
"""


def filled_study(folder, sessions):
    """One session is played, and the others are copies of it under their own IDs."""
    study = Study.create(folder, preset_design("rewards-1"))
    start = sit(study, "P0").start
    rest = (study.find("P0") / "log.jsonl").read_bytes().partition(b"\n")[2]
    for number in range(1, sessions):
        (session := study.home("real") / f"P{number}").mkdir()
        with appending(session) as log:
            log.write({name: value for name, value in start.items() if name != "check"} | {"participant": session.name})
        with (session / "log.jsonl").open("ab") as file:
            file.write(rest)
    return study


def seconds(work):
    before = time.perf_counter()
    work()
    return time.perf_counter() - before


def command(*arguments):
    return lambda: subprocess.run(fairlab_command(*arguments), check=True, capture_output=True)


def window(*arguments):
    return lambda: subprocess.run(
        [sys.executable, "-c", OPEN_THE_LAUNCHER, *arguments], check=True, capture_output=True
    )


def main(sessions, with_xlsx):
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        os.environ.update(FAIRLAB_STATE=str(scratch / "state"), QT_QPA_PLATFORM="offscreen")
        booth = filled_study(scratch / "booth", sessions)
        study = Study.create(scratch / "study", booth.design)

        def parse_logs():
            for folder in booth.folders():
                json.loads(b"[%b]" % b",".join((folder / "log.jsonl").read_bytes().splitlines()))

        baseline_s = seconds(parse_logs)
        print(f"{sessions} sessions of 540 trials. Baseline: {baseline_s:.2f} s")
        actions = {
            "launcher, no study": window(),
            "merge, all new": command("merge", study.folder, booth.folder),
            "merge again": command("merge", study.folder, booth.folder),
            "launcher with its roster": window(study.folder),
            "roster, with no summaries yet": command("roster", booth.folder),
            "enrol": lambda: enrol(study, "next", "real", Options()),
            "export csv": command("export", study.folder, "--out", scratch / "out.csv"),
            "export bids": command("export", study.folder, "--out", scratch / "bids", "--format", "bids"),
            "withdraw": command("withdraw", study.folder, "--participant", "P1", "--yes"),
        } | ({"export xlsx": command("export", study.folder, "--out", scratch / "out.xlsx")} if with_xlsx else {})
        for action, work in actions.items():
            took_s = seconds(work)
            print(f"{action:<32}{took_s:8.2f} s {took_s / baseline_s:8.2f} x baseline", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 100, "xlsx" in sys.argv)
