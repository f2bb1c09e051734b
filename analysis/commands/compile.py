"""`compile`."""

import click

from experiment.progress import progress_bar


@click.command("compile")
def compile_models() -> None:
    """Compile the models now, so that no fit waits for it. Set-up does this."""
    from analysis.fitting import warm_up

    with progress_bar() as progress:
        warm_up(progress)
