"""How long work says how far it is, to a terminal or to a window."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

Progress = Callable[[int, int, str], None]
"""Called with the steps done, the steps in all, and what is being done."""


def silent(done: int, total: int, doing: str) -> None:
    """The progress of work that nobody watches."""


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """A bar on standard error, which appears only once the work has taken a second."""
    from tqdm import tqdm

    with tqdm(delay=1, leave=False, bar_format="{desc} {percentage:3.0f}%|{bar}| {elapsed}") as bar:

        def report(done: int, total: int, doing: str) -> None:
            bar.total = total
            bar.set_description_str(doing, refresh=False)
            bar.update(done - bar.n)

        yield report
