import random
import shutil
from contextlib import suppress

import pytest

from ehrqa import InputError, Run
from ehrqa.runs import attempts, status
from ehrqa.runs.manifest import PHASES
from ehrqa.runs.shards import Damaged, read_shard, write_shard
from ehrqa.storage import Location
from jobs.measure.chaos import harm, rows
from tests.runs.clinic import PATIENTS, Engine, everything_in, inbox, killed, message, note
from tests.support import FORMAT_1, make_case


def flip(file):
    data = bytearray(file.read_bytes())
    data[100] ^= 1
    file.write_bytes(data)


HARMS = {
    "deleted": (lambda file: file.unlink(), "missing"),
    "emptied": (lambda file: file.write_bytes(b""), "damaged"),
    "truncated": (lambda file: file.write_bytes(file.read_bytes()[:-100]), "damaged"),
    "flipped": (flip, "damaged"),
    "replaced": (lambda file: shutil.copy(min(file.parent.iterdir()), file), "misplaced"),
}


def stamps(folder):
    return {file: file.stat().st_ino for file in folder.rglob("*.parquet")}


@pytest.mark.parametrize("how", HARMS)
def test_a_bad_shard_is_named_refused_and_redone_alone(clinic, how):
    clinic.run()
    clean, file, before = clinic.rows(), clinic.shards("answer")[-1], stamps(clinic.out)
    (damage, fault), name = HARMS[how], str(file.relative_to(clinic.out))
    damage(file)

    assert (clinic.status()["state"], clinic.status()["damaged"]) == ("stopped", {name: fault})
    assert name in clinic.call("status", clinic.out).stdout
    assert f"{name} is {fault}" in clinic.refusal()
    clinic.call("report", clinic.out, "-o", clinic.folder / "page.html", code=2)
    with pytest.raises(InputError, match=fault):
        Run(clinic.out).to_arrow()

    Engine.calls.clear()
    assert "missing or damaged: 1 in answer" in clinic.run().stderr
    assert (clinic.rows(), Engine.calls) == (clean, ["writer"])
    assert stamps(clinic.out) | {file: 0} == before | {file: 0}


def test_any_changed_bit_of_a_shard_is_noticed(tmp_path):
    file, cases = tmp_path / "shard.parquet", [make_case("One.")]
    write_shard(Location.of(file), cases)
    whole = file.read_bytes()
    for place in range(0, len(whole), 37):
        file.write_bytes(whole[:place] + bytes([whole[place] ^ 4]) + whole[place + 1 :])
        with suppress(Damaged):
            assert read_shard(Location.of(file)) == cases
            assert b"ehrqa.seal" not in file.read_bytes()  # A run folder refuses that too.


def test_a_twin_runs_shard_is_not_this_runs(clinic):
    clinic.run(out="twin")
    theirs = clinic.shards("vote")[0]
    clinic.run(out="run")
    shutil.copy(theirs, clinic.shards("vote")[0])
    assert list(clinic.status()["damaged"].values()) == ["misplaced"]


def test_lost_votes_leave_the_answers_as_they_are(clinic):
    clinic.run()
    before = stamps(clinic.out / "answer")
    clinic.shards("vote")[0].unlink()
    key = FORMAT_1.parents[2] / "prompts/demo/archehr-qa_key.json"
    fit = ["calibrate", clinic.out, "--key", key, "-o", clinic.folder / "fit.toml"]
    assert "is missing" in clinic.call(*fit, code=2).stderr
    Engine.calls.clear()
    clinic.run()
    assert (stamps(clinic.out / "answer"), Engine.calls) == (before, ["classifier"] * 3)


def test_a_shard_lost_everywhere_comes_back_from_its_bucket_alone(clinic):
    clinic.run()
    clean, skipped = clinic.rows(), clinic.status()["skipped"]
    for file in clinic.out.rglob("0000-000001.parquet"):
        file.unlink()
    assert len(clinic.status()["damaged"]) == len(PHASES)
    before = stamps(clinic.out)
    with killed("build-"):
        clinic.run()
    staged = everything_in(next(clinic.out.glob("prepare/*/staging/lost/notes")))
    assert [patient for patient in PATIENTS if patient in staged] == ["zqana"]
    clinic.run()
    assert (clinic.rows(), clinic.status()["skipped"]) == (clean, skipped)
    assert stamps(clinic.out).items() > before.items()


def test_retried_shards_are_sound_and_damaged_old_votes_are_cast_again(clinic):
    clinic.write(inbox(1), [*map(note, PATIENTS), note("zqcy", 2, text="LONG.")])
    clinic.run()
    (clinic.folder / "roomy").touch()
    clinic.run("--retry-failed")
    assert (clinic.status()["state"], clinic.status()["failed"]) == ("finished", 0)
    flip(clinic.shards("vote")[0])
    Engine.calls.clear()
    clinic.run(input__sentence_budget=9)
    assert Engine.calls.count("classifier") == 3


def test_changed_input_stops_it_and_changed_logic_redoes_the_phase(clinic, monkeypatch):
    clinic.run()
    clean = clinic.rows()
    clinic.shards("select")[0].unlink()
    clinic.write([*inbox(), message("zqana", 9)])
    assert "the input has changed" in clinic.run(code=2).stderr
    clinic.write(inbox())
    monkeypatch.setitem(attempts.CODE_VERSIONS, "select", 99)
    assert "Redoing the select phase and any after it" in clinic.run().stderr
    assert clinic.rows() == clean


def test_status_of_a_large_run_says_what_it_checked(clinic, monkeypatch):
    clinic.run()
    monkeypatch.setattr(status, "MOST_BYTES_READ", 0)
    file = clinic.shards("vote")[0]
    file.write_bytes(file.read_bytes()[10:])
    assert "sizes and footers only" in clinic.call("status", clinic.out).stdout
    assert (clinic.status()["checked"], len(clinic.status()["damaged"])) == ("footers", 1)


def test_a_store_that_does_not_answer_costs_no_shard(clinic, monkeypatch):
    def fail(_):
        raise OSError("no route")

    clinic.run()
    before = stamps(clinic.out)
    monkeypatch.setattr(Location, "open_seekable", fail)
    assert "no route" in clinic.run(code=1).stderr
    assert stamps(clinic.out) == before


@pytest.mark.parametrize("text", [b"", b"\xff\xfe", b"[]", b'{"format_version": "2"}'])
def test_a_damaged_manifest_is_named(clinic, text):
    clinic.out.mkdir()
    (clinic.out / "manifest.json").write_bytes(text)
    assert "manifest.json is damaged" in clinic.call("status", clinic.out, code=2).stderr
    assert "manifest.json is damaged" in clinic.run(code=2).stderr


@pytest.mark.parametrize("phase", ["vote", "answer"])
def test_format_1_names_what_parquet_detects(clinic, phase):
    shutil.copytree(FORMAT_1 / "charts", clinic.out)
    first, second, third, *_ = clinic.shards(phase)
    first.unlink()
    second.write_bytes(second.read_bytes()[:-1])
    third.write_bytes(b"PAR1" + bytes(200) + third.read_bytes()[204:])
    assert list(clinic.status()["damaged"].values()) == ["missing", "damaged", "damaged"]
    assert not Run(FORMAT_1 / "interrupted").summary()["damaged"]


@pytest.mark.parametrize("seed", range(3))
def test_kills_and_damage_at_random_end_with_the_clean_rows(clinic, seed):
    if seed % 3 == 2:
        clinic.notes = None
        clinic.write([row | {"sentences": '["KEY one."]'} for row in inbox()])
    clinic.run(out="clean")
    rng, clean = random.Random(seed), rows(clinic.out)
    for _ in range(10):
        with killed(rng.randrange(1, rng.choice([12, 60]))):
            clinic.run(out="harmed")
        for _ in range(rng.randint(1, 4)):
            harm(clinic.out, rng)
        clinic.status()
        with suppress(InputError):
            assert rows(clinic.out) == clean
    clinic.run()
    assert (rows(clinic.out), clinic.status()["state"]) == (clean, "finished")
