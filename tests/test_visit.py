"""What stops a session before anyone sits down, and what a stop near its start or end means."""

import sys

import pytest
from click.testing import CliRunner
from PIL import Image

from conditions.design import preset_design
from conditions.errors import UserError
from experiment import running
from experiment.machine import require_screen, state_folder
from experiment.record import Options
from experiment.stage import Pause, Response
from launcher import main
from stimuli.screens import Text
from tests.day.people import SMALL, ScriptedStage, scripted, sit, sit_again


@pytest.fixture
def no_window(monkeypatch):
    monkeypatch.setattr(running, "window", lambda *_: pytest.fail("a window opened"))


def test_a_resume_names_a_missing_picture_before_its_window_opens(make_study, tmp_path, no_window):
    pictures = tmp_path / "own pictures"
    pictures.mkdir()
    for number in range(6):
        Image.new("RGB", (8, 8)).save(pictures / f"é{number}.png")
    study = make_study("rewards-3", SMALL["rewards-3"] | {"task.picture_folder": str(pictures)})
    last = sit(study, "a", after=1, then="stop").plan.rows()[-1]["stimulus"]
    (pictures / last).rename(tmp_path / last)
    with pytest.raises(UserError, match=f"{last}.*Put it back"):
        running.resume(study, "a")
    (tmp_path / last).rename(pictures / last)
    assert sit_again(study, "a").state == "finished"


def test_a_resume_needs_no_sound_design_file(make_study):
    study = make_study("rewards-3", SMALL["rewards-3"])
    sit(study, "a", after=1, then="stop")
    (study.folder / "design.toml").write_text("= broken")
    with scripted():
        result = CliRunner().invoke(main, ["resume", str(study.folder), "--participant", "a"])
    assert "finished 18 of 18" in result.output


def test_a_mistyped_condition_opens_no_window(make_study, no_window):
    with pytest.raises(UserError, match="no condition"):
        running.run(make_study("rewards-3"), "a", "real", Options(), "advantagous")


@pytest.mark.parametrize(
    ("page", "way", "offered", "told"),
    [
        ("Before you start", "3", ["stop_no", "stop_for_now", "stop_here"], "declined consent"),
        ("About this study", "2", ["stop_no", "stop_here"], "give it in person"),
    ],
)
def test_a_stop_in_consent_or_debrief_promises_only_what_follows(page, way, offered, told, make_study, monkeypatch):
    study, seen, ask = make_study("ultimatum-2", SMALL["ultimatum-2"]), set(), ScriptedStage.ask
    words = study.design.texts

    def stop_at_the_page(stage, question):
        shown = {part.text for part in question.screen if isinstance(part, Text)}
        if page in shown:
            raise Pause("escape")
        if words.stop_question in shown and "return" not in question.keys:
            seen.update(shown)
            return Response(way, 1)
        return ask(stage, question)

    monkeypatch.setattr(ScriptedStage, "ask", stop_at_the_page)
    with scripted():
        result = CliRunner().invoke(main, ["run", str(study.folder), "--participant", "a"])
    assert told in result.output
    assert [name for name, text in words if name.startswith("stop_") and text in seen] == ["stop_question", *offered]


def test_no_deadline_is_not_announced_as_zero_seconds():
    assert preset_design("rewards-1", {"timing.deadline_s": 0.0}).blanks()["deadline_s"] == "∞"


def test_a_state_folder_that_cannot_be_made_has_a_remedy(monkeypatch, tmp_path):
    (tmp_path / "file").touch()
    monkeypatch.setenv("FAIRLAB_STATE", str(tmp_path / "file" / "state"))
    with pytest.raises(UserError, match="Set FAIRLAB_STATE"):
        state_folder()


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has DISPLAY")
def test_a_display_that_does_not_answer_is_no_screen(monkeypatch):
    monkeypatch.setenv("DISPLAY", "gone")
    with pytest.raises(UserError, match="needs a screen"):
        require_screen()
