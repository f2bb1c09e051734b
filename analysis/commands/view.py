import click

from analysis.commands.options import request_options
from analysis.request import Request


@click.command()
@request_options
def view(request: Request) -> None:
    """Open the analysis window on a study, a session's folder or a trial table."""
    from experiment.gui.application import application

    app = application()
    from analysis.gui.viewer import Viewer

    viewer = Viewer()
    viewer.open(request)
    app.exec_()
    viewer.close()
