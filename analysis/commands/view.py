import click

from analysis.commands.options import request_options
from analysis.request import Request


@click.command()
@request_options
def view(request: Request) -> None:
    """Open the analysis window on a study, a session's folder or a trial table."""
    from analysis.gui.viewer import view_until_closed

    view_until_closed(request)
