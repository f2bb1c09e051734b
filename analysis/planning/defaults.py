"""The default populations, tuned until simulated samples gave about the published results (see docs/planning.md).

Each entry is a parameter's mean and standard deviation. A list holds one for each condition.
"""

from typing import Any

from conditions.columns import OFFER_LEVELS

Entries = dict[str, Any]


def _by_level(name: str, *entries: tuple[float, float]) -> Entries:
    return {f"{name}_{level}": entry for level, entry in zip(OFFER_LEVELS, entries, strict=True)}


def _shared_rewards(naive: Entries, selfish: Entries, irl: Entries, traits: Entries) -> dict[str, Entries]:
    common = {"decay": (0.05, 0.03), "median_rt_s": (0.62, 0.1), "lapse_rate": (0.02, 0.02)}
    models = {"sprl": irl | traits, "irl": irl, "naive": naive, "selfish": selfish}
    return {name: common | entries for name, entries in models.items()}


def _ultimatum(habits: Entries, **models: Entries) -> dict[str, Entries]:
    common = {"median_rt_s": (1.3, 0.3), "lapse_rate": (0.01, 0.01), **habits}
    return {name: common | entries for name, entries in models.items()}


_R = {"learning_rate": [(0.29, 0.16), (0.24, 0.16)], "inverse_temperature": (6, 3)}
_N = {"learning_rate": [(0.22, 0.12), (0.14, 0.1)], "inverse_temperature": (5, 3)}
_TR = {"warmth_weight": (0, 0.15), "competence_weight": (0, 0.15)}
_U = _ultimatum(
    {"resolve": (0.62, 0.38), "contagion": (0.4, 0.35)},
    preference_inference={
        "initial_envy": (2, 1.4),
        "initial_guilt": (1.4, 1),
        "learning_rate": (0.14, 0.2),
        "inverse_temperature": (0.38, 0.3),
    },
    static_preference={"envy": (2, 1.4), "guilt": (1.5, 1), "inverse_temperature": (0.38, 0.3)},
    random=_by_level("p_reject", (0.8, 0.25), (0.5, 0.3), (0.05, 0.08), (0.16, 0.2), (0.24, 0.3)),
    basic_rl={"learning_rate": (0.28, 0.2), "inverse_temperature": (8, 5)},
    offer_rl=_by_level("learning_rate", (0.35, 0.25), (0.16, 0.15), (0.74, 0.2), (0.44, 0.25), (0.48, 0.25))
    | {"inverse_temperature": (8, 5)},
    initial_value_rl=_by_level("initial_reject", (0.72, 0.2), (0.44, 0.2), (0.11, 0.1), (0.2, 0.15), (0.26, 0.2))
    | {"learning_rate": (0.06, 0.05), "inverse_temperature": (12, 6)},
    similarity_rl={
        "learning_rate": (0.06, 0.05),
        "inverse_temperature": (8, 5),
        "width": (15, 10),
        "envy_slope": (1.2, 0.5),
        "guilt_slope": (0.4, 0.3),
    },
)
DEFAULTS: dict[str, dict[str, Entries]] = {
    **{f"rewards-{n}": _shared_rewards(_N, _R, _R | {"inequity_weight": (0.15, 0.1)}, _TR) for n in (1, 2, 3)},
    "ultimatum-1": _U,
    "ultimatum-2": _U,
}
"""By preset and model. Each preset's first model is the one that won in its paper."""
