"""How often the group tests reject at 5% when nothing is there.

    python -m tests.benchmarks.false_positives [map | bayes | ultimatum]

Unpooled fits are independent, so each person is fitted once and studies are drawn from that pool.
"""

import sys

import numpy as np

from analysis.bayes.cohort_fit import sample_cohort
from analysis.fitting import fit
from analysis.models import learning_trials, model_named
from analysis.planning.population import population
from analysis.planning.simulator import Simulator, simulate_dataset
from analysis.statistics import ultimatum
from analysis.statistics.headline import ADVANTAGEOUS_LEVELS, advantageous_contagion
from analysis.statistics.person_tests import against_zero, wilcoxon
from conditions.design import preset_design
from experiment.progress import silent

STUDIES = 2000
RNG = np.random.default_rng(0)


def simulated(preset, name, settings, people):
    design = preset_design(preset)
    model = model_named(name, design.task_name)
    return simulate_dataset(Simulator.of(design, population(design, model, settings)), people, seed=7), model


def say(name, p_values):
    print(f"{name}: {np.mean(np.array(p_values) < 0.05):.1%} of {len(p_values)}", flush=True)


def parameters(method):
    pool, size = {"map": (3000, 47), "bayes": (160, 8)}[method]

    def fitted(name, settings):
        dataset, model = simulated("rewards-1", name, settings, pool)
        if method == "map":
            values = fit(dataset, [model], "map").parameters(model)
        else:
            values = sample_cohort(model, learning_trials("rewards", dataset.trials), "rewards-1", False, silent).means
        return values.groupby(dataset.people.set_index("participant").condition)

    def draw(values):
        return RNG.choice(values.to_numpy(), size, replace=False)

    groups = fitted("naive", ["learning_rate=0.2+-0.15", "inverse_temperature=4+-2", "decay=0.05+-0.04"])
    tests = [wilcoxon("", *(draw(group.learning_rate) for _, group in groups)) for _ in range(STUDIES)]
    say(f"learning rate, {size} a condition", [test.p for test in tests])
    for condition, group in fitted("sprl", ["warmth_weight=0+-0.4", "competence_weight=0+-0.4"]):
        for name in ("warmth_weight", "competence_weight"):
            say(f"{condition} {name}, {size} people", [against_zero("", draw(group[name])).p for _ in range(STUDIES)])


def contrasts():
    dataset, _ = simulated("ultimatum-1", "preference_inference", ["contagion=0"], 8000)
    pool = ultimatum.changes(dataset.trials, "reject").unstack("offer_level").dropna()
    found = {}
    for _ in range(STUDIES // 2):
        study = pool.groupby("condition").sample(100, random_state=RNG)
        rows = ultimatum._with_every_level(study.stack().to_frame("value"))
        tests = [
            each for each in ultimatum._result(ultimatum._fit_cells(rows), rows).estimates if "contrast" in each.term
        ]
        groups = study[list(ADVANTAGEOUS_LEVELS)].groupby("condition")
        for test in (*tests, advantageous_contagion(*(group.to_numpy() for _, group in groups))):
            found.setdefault(test.term, []).append(test.p)
    for term, p_values in found.items():
        say(term, p_values)


if __name__ == "__main__":
    for part in sys.argv[1:] or ("map", "ultimatum"):
        contrasts() if part == "ultimatum" else parameters(part)
