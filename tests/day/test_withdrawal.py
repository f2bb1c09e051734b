import os
from itertools import count
from pathlib import Path

import pytest

from experiment import amend, running
from experiment.exports import export
from experiment.kept import read_kept
from experiment.log import locked
from experiment.roster import read_roster
from experiment.withdrawal import tidy, withdraw
from tests.day.people import sit

SECRET = "what only GONE typed"


def holding(contents, study, words):
    return sorted(name for name, content in contents(study.folder).items() if words.encode() in content)


def kept(study):
    return [session.person["participant"] for session in read_kept(study.folders(), dict)]


@pytest.fixture
def study(study):
    sit(study, "GONE", types=SECRET)
    sit(study, "STAYS")
    return study


def test_raw_and_derived_data_go_and_the_labs_own_files_are_only_named(study, fairlab, contents):
    for name, form in (("all.csv", "csv"), ("shared/all.xlsx", "xlsx"), ("shared/bids", "bids")):
        export(study, study.folder / name, form)
    (study.folder / "derived").mkdir()
    (study.folder / "derived" / "fits").write_text("GONE")
    (study.folder / "receipts.csv").write_text("GONE,8.00")
    assert "--yes" in fairlab("withdraw", study.folder, "--participant", "gone", succeeds=False)
    assert "no session" in fairlab("withdraw", study.folder, "--participant", "GON", "--yes", succeeds=False)
    assert "left for you to check: receipts.csv" in fairlab("withdraw", study.folder, "--participant", "gone", "--yes")
    left = {Path(name).name for name in contents(study.folder) if not name.startswith("data/")}
    assert left == {"design.toml", "receipts.csv", "README", "dataset_description.json"}
    export(study, study.folder / "shared" / "bids", "bids")
    assert holding(contents, study, "GONE") == ["receipts.csv"]
    assert {each.participant: each.state for each in read_roster(study)} == {"GONE": "withdrawn", "STAYS": "finished"}
    export(study, study.folder / "all.csv")
    fairlab("withdraw", study.folder, "--participant", "GONE", "--yes")
    assert (study.folder / "all.csv").exists()


def test_a_killed_export_goes_too_and_what_predates_the_person_stays(study, dies_at, contents):
    export(study, earlier := study.folder / "earlier.csv")
    os.utime(earlier, (0, 0))
    assert dies_at(0, lambda: export(study, study.folder / "all.csv"))
    assert any(name.endswith(".all.csv") for name in holding(contents, study, "GONE"))
    withdraw(study, "GONE")
    assert holding(contents, study, "GONE") == ["earlier.csv"]


def test_the_list_of_outputs_cannot_reach_raw_data_or_leave_the_study(study, tmp_path):
    (outside := tmp_path / "outside.csv").write_text("mine")
    (study.data / "outputs.txt").write_text("../outside.csv\ndesign.toml\ndata/real/STAYS/log.jsonl\n")
    withdraw(study, "GONE")
    assert outside.exists()
    assert (study.folder / "design.toml").exists()
    assert kept(study) == ["STAYS"]


def test_a_withdrawal_travels_whichever_way_the_merge_goes(study, copy_of, fairlab, contents):
    booth = copy_of(study)
    amend.correct_id(booth, "GONE", "RENAMED")
    export(booth, booth.folder / "all.csv")
    withdraw(study, "GONE")
    assert "still holds their data" in fairlab("merge", study.folder, booth.folder)
    assert not holding(contents, study, SECRET)
    fairlab("merge", booth.folder, study.folder)
    assert not holding(contents, booth, SECRET)
    assert kept(study) == kept(booth) == ["STAYS"]


def test_a_withdrawal_spares_someone_else_with_the_same_id(study, copy_of, fairlab):
    booth = copy_of(study)
    for each in (study, booth):
        sit(each, "P1")
    withdraw(booth, "P1")
    fairlab("merge", study.folder, booth.folder)
    assert "P1" in kept(study)


@pytest.mark.parametrize("picks", [["consent_no"], ["keep_no", "remove_yes"]])
def test_a_refusal_that_a_crash_left_on_disk_is_used_nowhere(study, picks, copy_of, fairlab, monkeypatch, tmp_path):
    main = copy_of(study)
    monkeypatch.setattr(running, "withdraw", lambda *_: None)
    sit(study, "REFUSED", picks=picks)
    assert study.find("REFUSED")
    export(study, tmp_path / "out.csv")
    assert "REFUSED" not in (tmp_path / "out_participants.csv").read_text()
    fairlab("merge", main.folder, study.folder)
    assert not main.find("REFUSED")
    assert main.was_withdrawn("REFUSED")
    sit(study, "NEXT")
    assert not study.find("REFUSED")


def test_a_running_session_is_not_withdrawn(study, fairlab):
    with locked(study.find("GONE")):
        assert "running" in fairlab("withdraw", study.folder, "--participant", "GONE", "--yes", succeeds=False)
    assert kept(study) == ["GONE", "STAYS"]


def test_a_file_that_is_open_in_excel_only_delays_the_deletion(study, fairlab, monkeypatch, contents):
    export(study, study.folder / "all.csv")
    unlink = Path.unlink

    def refuse(path, **options):
        if path.name == "all.csv":
            raise PermissionError(13, "It is in use", str(path))
        unlink(path, **options)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "unlink", refuse)
        assert "all.csv" in fairlab("withdraw", study.folder, "--participant", "GONE", "--yes", succeeds=False)
        sit(study, "NEXT")
    assert kept(study) == ["NEXT", "STAYS"]
    fairlab("withdraw", study.folder, "--participant", "GONE", "--yes")
    assert not holding(contents, study, "GONE")


def test_a_withdrawal_that_dies_at_any_step_is_done_or_not_begun(study, copy_of, dies_at, contents):
    export(study, study.folder / "all.csv")
    for step in count():
        main = copy_of(study, f"main{step}")
        died = dies_at(step, lambda main=main: withdraw(main, "GONE"))
        if main.was_withdrawn("GONE"):
            assert kept(main) == ["STAYS"]
            tidy(main)
            assert not holding(contents, main, SECRET)
        else:
            assert contents(study.folder).items() <= contents(main.folder).items()
        if not died:
            break
    assert step > 8
