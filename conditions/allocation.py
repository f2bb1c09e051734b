"""Who gets which condition: shuffled blocks of four."""

import random
from collections import Counter
from collections.abc import Iterable, Sequence


def next_condition(conditions: Sequence[str], seed: str, held: Iterable[str]) -> str:
    """The first slot of the seed's series that nobody holds, so a slot that was given up comes round again."""
    holders = Counter(held)
    rng = random.Random(seed)
    while True:
        # Sorting by random() gives the same series in every version of Python, which shuffle() does not promise.
        for condition in sorted([*conditions] * 2, key=lambda _: rng.random()):
            if not holders[condition]:
                return condition
            holders[condition] -= 1
