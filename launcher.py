"""The `fairlab` command: joins the commands and the two windows."""

import io
import sys
from typing import Any

import click

from analysis.commands.compile import compile_models
from analysis.commands.fit import fit
from analysis.commands.planning import power, recover, simulate
from analysis.commands.report import report
from analysis.commands.sessions import demo, resume, run
from analysis.commands.stats import stats
from analysis.commands.timing import timing
from analysis.commands.view import view
from conditions.errors import UserError
from experiment.commands import day
from experiment.commands.study import new
from experiment.processes import collect_garbage_rarely


class Fairlab(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except UserError as error:
            raise click.ClickException(str(error)) from error


@click.group(cls=Fairlab, invoke_without_command=True)
@click.version_option(package_name="fairlab")
@click.pass_context
def main(context: click.Context) -> None:
    """Run two fairness experiments and fit their models. With no command, opens the launcher."""
    collect_garbage_rarely()
    if isinstance(sys.stdout, io.TextIOWrapper):  # Redirected on Windows, it cannot hold every script.
        sys.stdout.reconfigure(errors="backslashreplace")
    if context.invoked_subcommand is None:
        from experiment.gui.application import application

        app = application()
        from analysis.gui.viewer import Viewer
        from experiment.gui.window import Launcher

        window = Launcher(Viewer())
        window.show()
        app.exec_()


RUNNING = (demo, new, run, resume, timing, *day.COMMANDS)
ANALYSING = (fit, view, report, stats, simulate, recover, power, compile_models)
for command in (*RUNNING, *ANALYSING):
    main.add_command(command)

if __name__ == "__main__":
    main()
