import csv
import gc
import json
import os
import subprocess
from importlib.resources import files
from pathlib import Path

import pytest
from openpyxl import load_workbook

from analysis.tables import load
from experiment import amend, exports, kept, processes
from experiment.record import read_session
from experiment.withdrawal import withdraw
from tests.day.people import SMALL, sit

TYPED = 'They said "real", I think;\nмне\t不信 \\n'
IDS = ["007", "1E5", "NA", "P-01", "P01"]


def rows(path, **options):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, **options))


def filled(study):
    for participant in IDS:
        sit(study, participant, types=TYPED)
    sit(study, "try", "pilot")
    amend.set_note(study, "007", "=1+1")
    return study


def test_csv(study, fairlab, tmp_path):
    filled(study)
    assert "--all" in fairlab("export", study.folder, "--out", tmp_path / "out.csv")
    trials, people = rows(tmp_path / "out.csv"), rows(tmp_path / "out_participants.csv")
    logged = [row for each in IDS for row in read_session(study.find(each)).trials()]
    assert trials == [{name: "" if cell is None else str(cell) for name, cell in row.items()} for row in logged]
    assert [each["participant"] for each in people] == IDS
    assert (people[0]["belief_open"], people[0]["note"]) == (TYPED, "'=1+1")
    assert [each["column"] for each in rows(tmp_path / "out_dictionary.csv")] == [*trials[0], *people[0]]
    fairlab("export", study.folder, "--out", tmp_path / "out.csv", "--all")
    assert {each["kind"] for each in rows(tmp_path / "out.csv")} == {"real", "pilot"}


def test_xlsx_cells_are_typed(study, fairlab, tmp_path):
    fairlab("export", filled(study).folder, "--out", tmp_path / "out.xlsx")
    book = load_workbook(tmp_path / "out.xlsx")
    assert book.sheetnames == ["trials", "participants", "dictionary"]
    names, first, *others = book["trials"].values
    assert dict(zip(names, first, strict=True)) == read_session(study.find("007")).trials()[0]
    assert len(others) + 1 == 15 * len(IDS)
    person = {name.value: cell for name, cell in zip(book["participants"][1], book["participants"][2], strict=True)}
    assert (person["note"].value, person["note"].data_type) == ("=1+1", "s")
    assert (person["belief_open"].value, person["trials_done"].data_type) == (TYPED, "n")


@pytest.mark.parametrize("preset", SMALL)
def test_bids_passes_the_official_validator(make_study, preset, fairlab, tmp_path):
    from deno import find_deno_bin

    study, out = filled(make_study(preset, SMALL[preset])), tmp_path / "bids"
    sit(study, "left", after=0, then="leave", types="34")
    sit(study, "aged", types="34")
    fairlab("export", study.folder, "--out", out, "--format", "bids")
    withdraw(study, "1E5")
    fairlab("export", study.folder, "--out", out, "--format", "bids")
    people = rows(out / "participants.tsv", delimiter="\t")
    assert [each["participant"] for each in people] == ["007", "NA", "P-01", "P01", "aged", "left"]
    assert len(list(out.glob("sub-*"))) == len({each["participant_id"] for each in people}) == 6
    # Its own command, without the leave to use the network that it asks for.
    validator = files("bids_validator_deno") / "bids-validator.js"
    command = [find_deno_bin(), "run", "--no-prompt", "-R", "-W", "-E", "-S", validator, out, "--json"]
    environment = os.environ | {"DENO_NO_UPDATE_CHECK": "1", "DENO_DIR": str(tmp_path / "deno")}
    result = subprocess.run(command, capture_output=True, text=True, env=environment)
    report = json.loads(result.stdout)
    assert [issue for issue in report["issues"]["issues"] if issue["severity"] == "error"] == []
    assert (result.returncode, len(report["summary"]["subjects"])) == (0, 6)


def test_what_is_refused(study, fairlab, tmp_path, monkeypatch, contents):
    def refusal(*options):
        return fairlab("export", study.folder, "--out", *options, succeeds=False)

    sit(study, "try", "pilot")
    assert "no real sessions" in refusal(tmp_path / "out.csv")
    sit(study, "P1")
    before = contents(tmp_path)
    assert "raw data" in refusal(study.find("P1") / "trials.csv")
    assert "raw data" in refusal(study.folder / "design.toml")
    assert "Choose a new folder" in refusal(study.folder, "--format", "bids")
    assert "ends in .csv" in refusal(tmp_path / "out.csv", "--format", "xlsx")
    monkeypatch.setattr(exports, "SHEET_ROWS", 14)
    assert "Export it as CSV" in refusal(tmp_path / "out.xlsx")
    assert contents(tmp_path) == before


def test_a_file_that_is_open_in_excel_costs_no_data(study, fairlab, tmp_path, monkeypatch):
    (out := tmp_path / "out.xlsx").write_text("the last export")
    replace = Path.replace

    def refuse(draft, target):
        if target.suffix in (".csv", ".xlsx"):
            raise PermissionError(13, "It is in use")
        return replace(draft, target)

    monkeypatch.setattr(Path, "replace", refuse)
    sit(study, "P1")
    amend.set_note(study, "P1", "noted")
    assert "Close it" in fairlab("export", study.folder, "--out", out, succeeds=False)
    assert out.read_text() == "the last export"
    person = read_session(study.find("P1")).person()
    assert (person["state"], person["note"]) == ("finished", "noted")


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
@pytest.mark.filterwarnings("error::pytest.PytestUnraisableExceptionWarning")
def test_a_workbook_on_a_full_disk_gives_only_the_message(study, fairlab, tmp_path):
    sit(study, "P1")
    (tmp_path / f".{os.getpid()}.out.xlsx").symlink_to("/dev/full")
    assert "No space left" in fairlab("export", study.folder, "--out", tmp_path / "out.xlsx", succeeds=False)
    gc.collect()
    assert not list(tmp_path.glob("*.xlsx"))


def test_a_large_study_is_read_alike_on_several_cores(study, fairlab, tmp_path, monkeypatch, contents):
    def exported(folder):
        fairlab("export", study.folder, "--out", folder / "out.csv")
        fairlab("export", study.folder, "--out", folder / "bids", "--format", "bids")
        return sorted(contents(folder).values()), load(study.folder).trials

    withdraw(filled(study), "NA")
    files, trials = exported(tmp_path / "one")
    monkeypatch.setattr(kept, "ONE_CORE_BYTES", 0)
    monkeypatch.setattr(processes, "MOST_AHEAD", 3)
    monkeypatch.setattr("joblib.cpu_count", lambda: 2)
    other_files, other_trials = exported(tmp_path / "several")
    assert files == other_files and trials.equals(other_trials)
    log = study.find("P01") / "log.jsonl"
    log.write_bytes(log.read_bytes().replace(b'"trial"', b'"trail"'))
    assert "is damaged" in fairlab("export", study.folder, "--out", tmp_path / "out.csv", succeeds=False)
