import json
import re
import shutil
import subprocess

import pytest

import ehrqa
from ehrqa.pipeline import cluster
from ehrqa.runs import attempts
from tests.runs.clinic import PATIENTS, everything_in, inbox, killed, message
from tests.support import FORMAT_1, ROOT


def night(clinic, name, messages, *skip, more=(), **options):
    clinic.write(messages)
    flags = [part for run in skip for part in ("--skip", clinic.folder / run)]
    return clinic.run(*flags, *more, out=name, **options)


def test_night_after_night_needs_only_the_last_folder(clinic, monkeypatch):
    first, new = inbox(1), message("zqana", 7)
    night(clinic, "mon", first)
    assert "3 already_done" in night(clinic, "tue", [*first[1:], new], "mon").stdout
    assert clinic.ids() == ["zqana-m7"]
    shutil.rmtree(clinic.folder / "mon")

    with monkeypatch.context() as patch:
        patch.delattr(cluster, "ray_session")
        patch.delattr(attempts, "pin_models")
        night(clinic, "wed", [new], "tue")
        night(clinic, "wed", [new], "tue", more=["--retry-failed"])
        night(clinic, "thu", [], "wed")
    assert (clinic.status()["state"], clinic.rows()) == ("finished", [])
    assert ehrqa.Run(clinic.out).to_arrow().num_rows == 0
    for kind in ("csv", "parquet", "fhir", "archehr-2025"):
        clinic.call("export", clinic.out, "--format", kind, "-o", clinic.folder / "empty")
    clinic.call("report", clinic.out, "-o", clinic.folder / "page.html")
    assert "zq" not in everything_in(clinic.out)
    for name in ("tue", "wed"):
        shutil.rmtree(clinic.folder / name)

    night(clinic, "fri", [*first, new, message("zqben", 8)], "thu")
    assert clinic.ids() == ["zqben-m8"]
    assert len(json.loads((clinic.out / "earlier.json").read_text())) == 1  # salt


def test_what_differs_or_failed_runs_again(clinic):
    def by_note(name, patient):
        return message(name, 0, patient_id="", note_id=f"{patient}-n1")

    same = [message("zqcy", 0), by_note("kept", "zqana")]
    before = [message("zqana", 0), message("zqben", 0), message("zqeve", 0), message("zqdee", 0)]
    night(clinic, "mon", [*same, *before, by_note("moved", "zqana")])
    after = [
        message("zqana", 0, question="Edited?"),
        message("zqben", 0, patient_id="zqcy"),
        message("zqeve", 0),  # It had no notes.
        message("zqdee", 0, patient_id="Patient/zqdee"),
        message("zqcy", 0, case_id="twin"),
        by_note("moved", "zqben"),
    ]
    night(clinic, "tue", [*same, *after], "mon")
    assert clinic.ids() == ["moved-m0", "twin", "zqana-m0", "zqben-m0", "zqeve-m0"]


@pytest.mark.parametrize("column", ["note", "sentences"])
def test_without_a_patient_the_rows_own_note_says_whose_it_is(clinic, column):
    def row(case_id, note_id, text):
        cell = text if column == "note" else json.dumps([text])
        return {"case_id": case_id, "question": "Results?", "note_id": note_id, column: cell}

    clinic.notes, ana, ben = None, "KEY Ana is fine. She slept.", "KEY Ben is not. He slept."
    same = [row("named", "n1", ana), row("nameless", "", ana)]
    night(clinic, "mon", [*same, row("1", "n1", ana), row("2", "", ana), row("3", "n1", ana)])
    changed = [row("1", "n7", ben), row("2", "", ben), row("3", "", ben)]
    for _ in range(2):  # It resumes with the same cases.
        night(clinic, "tue", [*same, *changed], "mon")
        assert clinic.ids() == ["1", "2", "3"]


def test_xml_is_skipped_by_its_sentences(clinic):
    clinic.source, clinic.notes = FORMAT_1 / "input/archehr-qa.xml", None
    clinic.run(out="mon")
    clinic.run("--skip", clinic.folder / "mon", out="tue")
    assert clinic.status()["skipped"] == {"already_done": 3}


@pytest.mark.parametrize(("run", "export", "code"), [(0, 0, 0), (1, 0, 1), (1, 2, 2), (0, 1, 1)])
def test_the_nightly_recipe_exports_after_a_failure_and_still_fails(tmp_path, run, export, code):
    recipe = re.search(r"```sh\n(# nightly.*?)```", (ROOT / "docs/operating.md").read_text(), re.S)[
        1
    ]
    stub = f'ehrqa() {{ echo "$1"; [ "$1" = run ] && return {run}; return {export}; }}\n'
    command = ["sh", "-c", stub + recipe, "nightly.sh", "mon"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert (done.stdout.split(), done.returncode) == (["run", "export"], code)


def test_an_export_of_zero_bytes_is_no_quiet_day(clinic):
    night(clinic, "mon", inbox(1))
    clinic.source.write_text("")
    assert "is empty" in clinic.run("--skip", clinic.folder / "mon", out="tue", code=2).stderr


def test_old_failures_neither_fail_a_night_nor_use_its_budget(clinic):
    messages = [message("zqana", 0), message("zqeve", 0), message("zqeve", 1)]
    night(clinic, "mon", messages)
    assert "2 that failed in" in night(clinic, "tue", messages, "mon", run__errors_allowed=0).stdout
    assert clinic.status()["failed"] == 2
    outcome = night(clinic, "wed", [*messages, message("zqeve", 2)], "tue", code=1)
    assert "every case failed" in outcome.stderr


def test_only_the_copy_of_a_fhir_message_that_stands_counts(clinic):
    def export(*texts):
        copies = (
            {
                "resourceType": "Communication",
                "id": "m",
                "meta": {"versionId": str(version)},
                "status": "completed",
                "sender": {"reference": "Patient/zqana"},
                "payload": [{"contentString": text}],
            }
            for version, text in enumerate(texts, 1)
        )
        clinic.source.write_text("\n".join(map(json.dumps, copies)))

    clinic.source = clinic.folder / "Communication.ndjson"
    export("Why?")
    clinic.run(out="mon")
    export("Why?", "How?")
    clinic.run("--skip", clinic.folder / "mon", out="tue")
    assert clinic.ids() == ["Communication/m"]
    clinic.run("--skip", clinic.folder / "tue", out="wed")
    assert clinic.status()["skipped"] == {"already_done": 1}


def test_an_unfinished_or_damaged_run_counts_for_its_sound_shards(clinic):
    night(clinic, "mon", inbox(1))
    first, second, *_ = clinic.shards("answer")
    first.unlink()
    second.write_bytes(second.read_bytes()[:-9])
    assert "the 2 cases that it lacks" in night(clinic, "tue", inbox(1), "mon").stderr
    assert clinic.ids() == ["zqana-m0", "zqben-m0"]


def test_a_resumed_run_keeps_its_cases(clinic):
    night(clinic, "mon", inbox(1))
    night(clinic, "other", inbox(2))
    with killed("/vote/"):
        night(clinic, "tue", inbox(2), "mon")
    for skip in ([], ["other"], ["mon", "other"]):
        assert "was started with --skip" in night(clinic, "tue", inbox(2), *skip, code=2).stderr
    (clinic.folder / "mon").rename(clinic.folder / "moved")
    night(clinic, "tue", inbox(2), "moved")
    night(clinic, "tue", inbox(2), "mon", input__sentence_budget=9)
    assert clinic.ids() == [f"{patient}-m1" for patient in PATIENTS]
    assert "with no --skip" in night(clinic, "other", inbox(2), "tue", code=2).stderr


def test_its_record_of_earlier_runs_heals_from_them_or_stops(clinic):
    night(clinic, "mon", inbox(1))
    night(clinic, "tue", inbox(2), "mon")
    record = clinic.out / "earlier.json"
    record.write_text("{}")
    assert clinic.status()["damaged"] == {"earlier.json": "damaged"}
    assert "earlier.json is damaged" in night(clinic, "wed", inbox(2), "tue", code=2).stderr
    night(clinic, "tue", inbox(2), "mon")
    assert clinic.status()["state"] == "finished"
    record.unlink()
    shutil.rmtree(clinic.folder / "mon")
    assert "cannot be made again" in night(clinic, "tue", inbox(2), "mon", code=2).stderr


def test_a_sample_is_of_what_is_new_and_leaves_the_rest_for_later(clinic):
    night(clinic, "mon", inbox(1))
    night(clinic, "pilot", inbox(2), "mon", more=["--sample", 3])
    piloted = clinic.ids()
    night(clinic, "rest", inbox(2), "pilot")
    assert len(piloted) == 3
    assert sorted(piloted + clinic.ids()) == [f"{patient}-m1" for patient in PATIENTS]


def test_several_runs_through_plan_and_the_function(clinic):
    night(clinic, "a", inbox(1)[:2])
    night(clinic, "b", inbox(1)[2:])
    assert "nothing is new" in night(clinic, "c", inbox(1), "a", "b", command="plan").stdout
    planned = night(clinic, "c", inbox(2), "a", "b", command="plan").stdout
    assert "Cases       4" in planned
    assert "4 already_done" in planned
    options = {"notes": clinic.notes, "profile": clinic.folder / "profile.toml"}
    for name, skip, cases in (("c", clinic.folder / "a", 6), ("d", clinic.folder.glob("[ab]"), 4)):
        run = ehrqa.run(clinic.source, clinic.folder / name, skip=skip, **options)
        assert run.summary()["cases"] == cases


@pytest.mark.parametrize(("skip", "why"), [("run", "own folder"), ("notes.csv", "not a run")])
def test_what_is_no_earlier_run_is_refused(clinic, skip, why):
    assert why in night(clinic, "run", inbox(1), skip, code=2).stderr
    assert not clinic.out.exists()


def test_a_run_of_format_1_is_skipped(clinic):
    clinic.source = FORMAT_1 / "input/questions.csv"
    clinic.notes = FORMAT_1 / "input/notes.csv"
    clinic.run("--skip", FORMAT_1 / "charts")
    assert clinic.ids() == ["6"]  # It failed.
