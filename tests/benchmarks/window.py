"""How long the analysis window takes, and how fast tables and studies are read.

python -m tests.benchmarks.window session|study|reading [PEOPLE]   (the first two need a screen, or xvfb-run)
"""

import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

PRESETS = ("rewards-1", "ultimatum-1")
REPEATS = 5


def timed(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def robot_session(folder, preset):
    from analysis.planning.robot import simulated_person
    from conditions.design import preset_design
    from experiment.record import Options
    from experiment.running import run_robot
    from experiment.study import Study

    study = Study.create(folder / preset, preset_design(preset))
    run_robot(study, "S0", simulated_person, Options())
    return study.session_folder("S0")


def simulated_table(preset, people):
    from analysis.planning.simulator import Simulator, simulate_dataset
    from conditions.design import preset_design

    return simulate_dataset(Simulator.of(preset_design(preset)), people, 8128).trials


def start_qt():
    from experiment.gui.application import application

    app = application()
    sys.excepthook = sys.__excepthook__  # The windows' own hook shows a dialog, which nobody here would close.
    return app


def settle(app, worker):
    """Run the window until its worker is idle, and return the longest time for which it did not respond."""
    longest = 0.0
    while worker.is_busy:
        longest = max(longest, timed(app.processEvents))
        time.sleep(0.002)
    return max(longest, timed(app.processEvents))


def first_page(path):
    """What `fairlab view` does, until its first page is painted."""
    import launcher  # noqa: F401
    from analysis.gui.viewer import Viewer

    app, viewer = start_qt(), Viewer()
    window = viewer.open(Path(path))
    settle(app, viewer.worker)
    assert "Best by AIC" in window.view.browser.toPlainText()
    print(time.time())
    viewer.close()


def cold_s(path):
    start = time.time()
    return float(subprocess.check_output([sys.executable, "-m", __spec__.name, "first-page", str(path)])) - start


def session(folder):
    from analysis.gui.viewer import Viewer

    app = start_qt()
    for preset in PRESETS:
        path, clicks, prepares = robot_session(folder, preset), [], []
        for _ in range(REPEATS):
            viewer = Viewer()
            prepares.append(timed(viewer.prepare))
            settle(app, viewer.worker)
            start = time.perf_counter()
            window = viewer.open(path)
            settle(app, viewer.worker)
            clicks.append(time.perf_counter() - start)
            assert "Best by AIC" in window.view.browser.toPlainText()
            viewer.close()
        click, cold = statistics.median(clicks), statistics.median(cold_s(path) for _ in range(REPEATS))
        print(
            f"{preset}: prepare() returns in {1000 * max(prepares):.0f} ms; click to curves {click:.2f} s "
            f"(worst {max(clicks):.2f}); from a new process {cold:.2f} s, which is {cold / click:.1f} times that"
        )


def study(folder, people=100):
    from analysis.gui.viewer import Viewer

    app, viewer = start_qt(), Viewer()
    viewer.prepare()
    settle(app, viewer.worker)
    for preset in PRESETS:
        path = folder / f"{preset}.csv"
        simulated_table(preset, int(people)).to_csv(path, index=False)
        start, times, pause = time.perf_counter(), [], 0.0
        window = viewer.open(path)
        for view in (view for view in window.views.values() if not view.tab.on_design):
            pause = max(pause, timed(lambda view=view, window=window: window.tabs.setCurrentWidget(view)))
            pause = max(pause, settle(app, viewer.worker))
            assert view.browser.page, view.browser.toPlainText()
            times.append(f"{view.tab.title} {time.perf_counter() - start:.1f} s")
            start = time.perf_counter()
        print(f"{preset}, {people} people: {', '.join(times)}; longest pause {pause:.2f} s")
    viewer.close()


def reading(folder, people=940):
    import json

    import pandas as pd

    from analysis.tables import TableOptions, load
    from experiment.files import LOG_NAME
    from experiment.log import appending, read_log

    path = folder / "trials.csv"
    trials = simulated_table(PRESETS[0], int(people))
    trials.to_csv(path, index=False)
    ours, plain = timed(lambda: load(path)), timed(lambda: pd.read_csv(path))
    print(f"CSV of {len(trials):,} rows: {ours:.2f} s, {ours / plain:.1f} times pandas.read_csv, which checks nothing")

    path = folder / "trials.xlsx"
    trials[: len(trials) // 20].to_excel(path, index=False)
    ours, plain = timed(lambda: load(path)), timed(lambda: pd.read_excel(path, engine="openpyxl"))
    print(f"XLSX of {len(trials) // 20:,} rows: {ours:.2f} s, {ours / plain:.2f} times pandas.read_excel")

    first = robot_session(folder, PRESETS[0])
    entries = [{key: entry[key] for key in entry if key != "check"} for entry in read_log(first / LOG_NAME)]
    for number in range(1, int(people)):
        (copy := first.with_name(f"S{number}")).mkdir()
        with appending(copy) as log:
            for entry in (entries[0] | {"participant": copy.name}, *entries[1:]):
                log.write(entry)
    ours = timed(lambda: load(folder / PRESETS[0], TableOptions(all_kinds=True)))
    logs = first.parent.glob(f"*/{LOG_NAME}")
    plain = timed(lambda: sum(len(list(map(json.loads, log.read_bytes().splitlines()))) for log in logs))
    print(f"Study of {people} sessions: {ours:.1f} s, {ours / plain:.1f} times parsing its JSON lines alone")
    print(f"Peak memory of this whole run: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6:.1f} GB")


if __name__ == "__main__":
    part, *arguments = sys.argv[1:]
    if part == "first-page":
        first_page(*arguments)
    else:
        with tempfile.TemporaryDirectory() as scratch:
            {"session": session, "study": study, "reading": reading}[part](Path(scratch), *arguments)
