import pytest

from analysis.models import caching


def doubled(value):
    return 2 * value


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr(caching, "cache_folder", lambda package: tmp_path / "cache")
    return tmp_path / "cache"


def compilations(*values):
    """How many of these calls a new process would have to compile."""
    function = caching.compiled(doubled)
    assert [function(value) for value in values] == [2 * value for value in values]
    return sum(function.stats.cache_misses.values())


def test_each_signature_is_compiled_once(folder):
    assert [compilations(3), compilations(0.25), compilations(3, 0.25)] == [1, 1, 0]


@pytest.mark.parametrize(
    "damage", [lambda whole: b"", lambda whole: whole[:-500], lambda whole: whole[:900] + bytes(99) + whole[999:]]
)
def test_a_damaged_file_is_compiled_again(folder, damage):
    compilations(3)
    (file,) = folder.iterdir()
    file.write_bytes(damage(file.read_bytes()))
    assert [compilations(3), compilations(3)] == [1, 0]


def test_a_folder_that_cannot_be_written_costs_only_time(folder):
    folder.touch()
    assert [compilations(3), compilations(3)] == [1, 1]
