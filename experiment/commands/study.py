"""`new`, and the options of every command that takes a study."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from experiment.study import Study


def _open_study(context: click.Context, parameter: click.Parameter, folder: Path) -> "Study":
    from experiment.study import Study

    return Study.open(folder)


study_argument = click.argument("study", type=click.Path(path_type=Path), callback=_open_study)
participant_option = click.option("--participant", required=True, metavar="ID", help="The participant's ID.")
screen_option = click.option("--screen", type=click.IntRange(min=1), help="The screen to use, counted from 1.")
windowed_option = click.option("--windowed", is_flag=True, help="Use a window instead of the whole screen.")


@click.command()
@click.argument("folder", metavar="STUDY", type=click.Path(path_type=Path))
@click.option("--preset", required=True, help="rewards-1, rewards-2, rewards-3, ultimatum-1 or ultimatum-2.")
@click.option("--set", "changes", multiple=True, metavar="KEY=VALUE", help="Change a setting: timing.fixation_s=1.0")
def new(folder: Path, preset: str, changes: tuple[str, ...]) -> None:
    """Make a study, with a commented design.toml."""
    from conditions.design import parse_changes, preset_design
    from experiment.duration import session_minutes
    from experiment.study import Study

    study = Study.create(folder, preset_design(preset, parse_changes(changes, preset)))
    click.echo(f"Made {study.folder}. A session takes about {session_minutes(study):.0f} minutes.")
