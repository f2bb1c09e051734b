"""The published models, a file each. To add one, write its file and list it here."""

from analysis.models.builtin import (
    basic_rl,
    initial_value_rl,
    irl,
    naive,
    offer_rl,
    preference_inference,
    random,
    selfish,
    similarity_rl,
    sprl,
    static_preference,
)

MODELS = (
    naive.MODEL, selfish.MODEL, irl.MODEL, sprl.MODEL,
    random.MODEL, static_preference.MODEL, basic_rl.MODEL, offer_rl.MODEL, initial_value_rl.MODEL,
    preference_inference.MODEL, similarity_rl.MODEL,
)  # fmt: skip
