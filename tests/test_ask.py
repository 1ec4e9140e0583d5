import io
import json
import subprocess
import sys

import pytest
import tomli_w

from ehrqa import Answerer, InputError, asking
from ehrqa.engines.loading import place_together
from ehrqa.profiles import load_settings
from jobs.measure.benchmark.contenders import in_new_process
from tests.hashed import Hashed
from tests.support import ROOT, ehrqa, needs_vllm
from tests.tiny_models import ON_A_CPU, write_reciter

HASHED = {"engine": "tests.hashed:Hashed", "model": "one", "device": "cpu"}
PROFILE = {"classifier": HASHED, "writer": HASHED, "select": {"rule": "probability", "cut": 0}}
NOTES = [
    {"note_id": 1, "date": "2024-01-05", "text": "Warfarin was started."},
    {"note_id": 2, "date": "2024-09-01", "text": "Warfarin was stopped."},
]


@pytest.fixture
def profile(tmp_path):
    (tmp_path / "profile.toml").write_text(tomli_w.dumps(PROFILE))
    return tmp_path / "profile.toml"


@pytest.fixture
def ask(profile, tmp_path):
    def ask(table, *arguments, message="Why?"):
        (tmp_path / "notes.csv").write_text(table)
        notes = ["--notes", tmp_path / "notes.csv"]
        return ehrqa("ask", message, *notes, "--profile", profile, *arguments)

    return ask


def test_a_row_from_rows_with_one_model_loaded_once(profile, monkeypatch):
    loaded = []
    monkeypatch.setattr(asking, "load_engine", lambda model: loaded.append(model) or Hashed(model))
    answerer = Answerer(profile, {"input.as_of": "message"})
    row = answerer.ask("Why?", NOTES, asked_at="2024-06-01T10:00:00+02:00")
    assert (row["answer"], row["evidence"][0]["note_id"]) == ("Warfarin was started.", "1")
    assert (row["asked_at"], row["run_id"]) == ("2024-06-01T10:00:00+02:00", None)
    assert (row["patient_id"], json.loads(json.dumps(row))) == (None, row)
    assert len(answerer.ask("Why?", iter(NOTES), case_id=7)["evidence"]) == 2
    assert answerer.ask("Why?", [])["reason"] == "no_notes"
    assert len(loaded) == 1


@pytest.mark.parametrize(
    ("notes", "cause"),
    [
        ([note | {"patient_id": note["note_id"]} for note in NOTES], "several patients"),
        ([NOTES[0] | {"patient_id": "a"}, NOTES[1]], "only some"),
        ([note | {"MRN": note["note_id"]} for note in NOTES], "column MRN"),
        ([{"note_id": 1, "path": "profile.toml"}], "no column text"),
        ("Warfarin was started.", "list of rows"),
    ],
)
def test_notes_in_doubt_are_refused(profile, notes, cause):
    with pytest.raises(InputError, match=cause):
        Answerer(profile).ask("Why?", notes)


def test_the_command_needs_a_patient_among_several(ask):
    table = "note_id,patient_id,text\n1,a,Of A.\n2,b,Of B\x1b[2J.\n"
    assert (ask(table).code, "--patient" in ask(table).stderr) == (2, True)
    printed = ask(table, "--patient", "b").stdout
    assert ("Of B" in printed, "Of A" in printed, "\x1b" in printed) == (True, False, False)
    assert (
        ask(table, "--patient", "c").code,
        "no_notes" in ask(table, "--patient", "c").stdout,
    ) == (1, True)
    assert "asked_at is not a date" in ask(table, "--patient", "a", "--asked-at", "soon").stderr


def test_the_message_may_come_from_stdin(ask, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.StringIO("Why\nme?\n"))
    row = json.loads(ask("note_id,text\n1,Yes.\n", "--json", message="-").stdout)
    assert (row["question"], row["answer"]) == ("Why\nme?", "Yes.")


def test_it_imports_no_ray_and_writes_no_file(profile, tmp_path):
    script = f"""
import os, sys, ehrqa
def refuse_writing(event, arguments):
    if event == "open" and arguments[0] != os.devnull:
        assert not arguments[2] & (os.O_WRONLY | os.O_RDWR)
sys.addaudithook(refuse_writing)
assert ehrqa.Answerer({str(profile)!r}).ask("Why?", {NOTES})["status"] == "answered"
assert "ray" not in sys.modules
"""
    subprocess.run([sys.executable, "-B", "-c", script], cwd=ROOT, check=True)


@pytest.mark.parametrize(
    ("gpus", "changes", "devices"),
    [
        (2, {}, "takes 3 GPUs, and this machine has 2"),
        (4, {}, [[0], [1, 2]]),
        (
            2,
            {f"{r}.engine_args.gpu_memory_utilization": 0.45 for r in ("classifier", "writer")},
            [None, None],
        ),
        (2, {"classifier.model": "same", "writer.model": "same"}, [None, None]),
    ],
)
def test_models_that_cannot_be_in_memory_together_are_refused(monkeypatch, gpus, changes, devices):
    monkeypatch.setattr("torch.cuda.device_count", lambda: gpus)
    settings = load_settings("cluster", changes)
    if isinstance(devices, str):
        with pytest.raises(InputError, match=devices):
            place_together(settings)
    else:
        placed = place_together(settings)
        assert [
            m.engine_args.get("device_ids") for m in (placed.classifier, placed.writer)
        ] == devices


def with_two_real_engines(folder):
    settings = {"examples.count": 0, "answer.word_limit": 10}
    for role, reply in {"classifier": "essential", "writer": "It was stopped. |2|"}.items():
        model = str(write_reciter(folder / role, reply))
        settings |= {f"{role}.model": model, f"{role}.engine_args": ON_A_CPU}
    answerer = Answerer("smoke", settings)
    return [
        answerer.ask(
            "Why?", [*NOTES, {"note_id": 3, "date": "2024-10-01", "text": "She is well now."}]
        )["answer"]
        for _ in range(2)
    ]


@pytest.mark.slow
@needs_vllm
def test_two_vllm_models_serve_side_by_side(tmp_path):
    assert in_new_process(with_two_real_engines, tmp_path) == ["(2024-09-01) It was stopped."] * 2
