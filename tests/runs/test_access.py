import os
import stat

import pytest

from ehrqa.storage import Location
from tests.runs.clinic import Engine, killed


@pytest.fixture
def umask():
    before = os.umask(0o022)
    yield os.umask
    os.umask(before)


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


@pytest.mark.parametrize(
    ("settings", "mask", "folders", "files"),
    [
        ({}, 0o000, 0o700, 0o600),
        ({"run__access": "group"}, 0o077, 0o2770, 0o660),
        ({"run__access": "umask"}, 0o027, 0o750, 0o640),
    ],
)
def test_all_that_comes_of_a_run_has_its_access(clinic, umask, settings, mask, folders, files):
    def modes():
        return {(path.is_dir(), mode(path)) for path in [made, *made.rglob("*")]}

    umask(mask)
    made = clinic.folder / "made"
    with killed("build-"):
        clinic.run(out="made/run", **settings)
    assert modes() == {(True, folders), (False, files)}
    clinic.run(**settings)
    clinic.forget("zqana")
    clinic.call("export", clinic.out, "-o", made / "exports/rows.jsonl")
    clinic.call("report", clinic.out, "-o", made / "pages/page.html")
    assert modes() == {(True, folders), (False, files)}


def test_the_setting_redoes_nothing_and_what_exists_keeps_its_mode(clinic, umask):
    clinic.out.mkdir(0o755)
    clinic.run()
    Engine.calls.clear()
    assert "Redoing" not in clinic.run(run__access="group").stderr
    assert (Engine.calls, mode(clinic.out)) == ([], 0o755)
    assert {mode(file) for file in clinic.out.rglob("*") if file.is_file()} == {0o600}


def test_a_draft_has_the_mode_and_group_of_the_file_that_it_replaces(tmp_path, umask):
    (file := tmp_path / "rows").touch(0o640)
    group = 4321 if os.geteuid() == 0 else os.getgid()
    os.chown(file, -1, group)
    with Location.of(file).create():
        [draft] = tmp_path.glob(".*.partial")
        assert mode(draft) == 0o640
    assert (mode(file), file.stat().st_gid) == (0o640, group)
