"""The option that adds a user's own models to a command."""

from pathlib import Path

import click

model_file_option = click.option(
    "--model-file",
    "model_files",
    multiple=True,
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A Python file that defines a model of your own. May be given several times.",
)
