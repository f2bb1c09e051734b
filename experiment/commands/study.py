"""`new`, and `timing`."""

from pathlib import Path

import click

study_argument = click.argument("study_folder", metavar="STUDY", type=click.Path(path_type=Path))
screen_option = click.option("--screen", type=click.IntRange(min=1), help="The screen to use, counted from 1.")
windowed_option = click.option("--windowed", is_flag=True, help="Use a window instead of the whole screen.")


@click.command()
@study_argument
@click.option("--preset", required=True, help="rewards-1, rewards-2, rewards-3, ultimatum-1 or ultimatum-2.")
@click.option("--set", "changes", multiple=True, metavar="KEY=VALUE", help="Change a setting: timing.fixation_s=1.0")
def new(study_folder: Path, preset: str, changes: tuple[str, ...]) -> None:
    """Make a study, with a commented design.toml."""
    from conditions.design import parse_changes, preset_design
    from experiment.duration import session_minutes
    from experiment.study import Study

    study = Study.create(study_folder, preset_design(preset, parse_changes(changes, preset)))
    click.echo(f"Made {study.folder}. A session takes about {session_minutes(study):.0f} minutes.")


@click.command()
@study_argument
@click.option("--out", required=True, type=click.Path(dir_okay=False, path_type=Path), help="The HTML page to write.")
@click.option("--participant", metavar="ID", help="Report on this finished session instead of running trials.")
@click.option("--seconds", default=60.0, show_default=True, type=click.FloatRange(1, 3600), help="How long to run.")
@screen_option
@windowed_option
def timing(
    study_folder: Path, out: Path, participant: str | None, seconds: float, screen: int | None, windowed: bool
) -> None:
    """Check this computer's timing on a minute of the study's real trials."""
    from experiment.files import check_output
    from experiment.record import Options, read_session
    from experiment.study import Study
    from experiment.timing.trials import run_timing_trials

    study = Study.open(study_folder)
    check_output(out)
    if participant:
        record = read_session(study.session_folder(participant))
    else:
        record = run_timing_trials(study, Options(windowed, (screen or 1) - 1, trials_only=True), seconds)

    from experiment.timing.measures import measure
    from experiment.timing.page import write_page
    from experiment.timing.verdict import findings, verdict

    measures = measure(record)
    write_page(out, measures)
    click.echo(verdict(findings(measures)))
    for finding in findings(measures):
        click.echo(f"  {finding.topic}: {finding.result} {finding.remedy}".rstrip())
    click.echo(f"Wrote {out}.")
