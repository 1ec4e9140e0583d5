import json

import pyarrow.parquet as pq
import pytest
import ray

import ehrqa
from ehrqa.pipeline import phases
from ehrqa.runs.folder import RunFolder
from tests import support
from tests.pipeline.on_ray.harness import MARKER, corpus, sentences
from tests.support import wait_until

pytestmark = pytest.mark.slow


def gpus_are_free():
    return ray.available_resources().get("GPU") == ray.cluster_resources()["GPU"]


def test_every_case_ends_once_and_a_bad_one_harms_no_other(job, cluster, monkeypatch):
    monkeypatch.setattr(phases, "DRIVER_SENTENCES", 0)  # as in a large run
    cases = corpus(32, c3="LONG", c6=f"CRASH {MARKER}")
    cases |= {"short": ["KEY brief.", "EXTRA more."], "none": ["Nothing."], "empty": []}
    job.write(cases)

    printed = job.run().stdout

    rows = {row["case_id"]: row for row in job.export()}
    assert list(rows) == list(cases)
    assert {name: row["reason"] for name, row in rows.items() if row["status"] == "failed"} == {
        "c3": "prompt_too_long",
        "c6": "internal_error",
        "empty": "no_sentences",
    }
    assert (rows["none"]["status"], rows["none"]["sentences"]) == ("no_evidence", [])
    assert (rows["short"]["answer"], rows["short"]["method"]) == (
        "KEY brief. EXTRA more.",
        "verbatim",
    )
    assert rows["c7"]["sentences"][0]["citations"] == ["1"]
    assert "2" in rows["c7"]["appended_citations"]
    assert "35: 31 answered, 1 no evidence, 3 failed" in printed
    assert "30 made-up ids dropped" in printed
    assert "cache hit rate 75%" in printed
    assert "Warning" not in printed

    # One request per sentence, whatever is read afterwards. The crash aborted its own.
    run = ehrqa.Run(job.out)
    assert run.to_dataset().count() == run.to_arrow().num_rows == 35
    assert len(job.seeds()) == len(set(job.seeds())) == 31 * 4 + 1 + 3
    assert len({pq.read_schema(file).remove_metadata() for file in job.out.rglob("*.parquet")}) == 1
    assert [len(start["gpus"]) for start in job.events("start", "writer")] == [2]
    wait_until(gpus_are_free)

    logs = [file for file in cluster.logs.glob("session_2*/logs/**/*") if file.is_file()]
    assert any(b"case c6: ValueError" in file.read_bytes() for file in logs)
    for file in [*logs, job.out / "manifest.json"]:
        assert MARKER.encode() not in file.read_bytes(), file

    # Only the failed cases are redone.
    before = len(job.seeds())
    job.switch("roomy")
    job.run("--retry-failed")
    assert len(job.seeds()) - before == 5
    assert job.status()["failures"] == {"internal_error": 1, "no_sentences": 1}
    assert [row for row in job.export() if row["case_id"] != "c3"] == [
        row for name, row in rows.items() if name != "c3"
    ]


def test_a_change_redoes_only_what_depends_on_it(job):
    job.write(corpus(3))
    job.run()
    first, votes = job.export(), len(job.seeds())

    job.run(select__essential_votes=20, select__mode="strict", writer__model="other")
    assert len(job.seeds()) == votes
    assert [len(row["evidence"]) for row in job.export()] == [2, 2, 2]
    assert len(job.seeds("other")) == 3

    (prompts := job.folder / "prompts").mkdir()
    (prompts / "classify.txt").write_text("$examples\nLabel it. $question\n$sentence")
    job.run(prompts=prompts, answer__word_limit=200)
    assert len(job.seeds()) == 2 * votes
    assert len(job.events("start", "writer")) == 1  # Every selection fitted.

    job.run(classifier__replicas=2, run__shard_size=50)
    assert (job.export(), len(job.seeds())) == (first, 2 * votes)
    assert set(RunFolder(job.out).manifest.packages) >= {"ehrqa", "ray", "pyarrow"}

    job.write(corpus(4))
    assert "input has changed" in job.run(code=2).stderr
    assert job.export() == first


def test_the_real_checker_replaces_a_summary_that_it_cannot_support(job):
    job.write({"1": ["KEY: the dose was 5 mg.", "KEY: her knee was sore for a week or more."]})
    job.run(
        check__enabled=True,
        check__judge=False,
        check__threshold=1,
        check__model="cross-encoder/nli-deberta-v3-small",
        answer__word_limit=10,
        answer__append_citations=False,
    )
    [row] = job.export()
    [sentence] = row["sentences"]
    assert (sentence["text"], sentence["check"]) == ("KEY: the dose was 5 mg.", "replaced")
    assert len(job.seeds("writer")) == 1
    assert len(job.events("start", "writer")) == 1


def test_a_sample_is_seeded_and_a_model_that_ignores_the_labels_is_reported(job):
    job.write(corpus(20))
    job.switch("ignore-format")
    printed = job.run("--sample", 3, answer__word_limit=200).stdout
    assert "ignored the label format" in printed
    assert [row["case_id"] for row in job.export()] == ["c9", "c11", "c16"]


def test_a_run_stops_once_its_first_shards_show_that_the_labels_are_ignored(job):
    job.write(corpus(64))
    job.switch("ignore-format")
    assert "run.min_label_share=0" in job.run(code=1).stderr
    assert 0 < job.status()["phases"]["vote"]["cases"] < 64
    assert "ignores the labels" in job.run(code=1).stderr
    assert len(job.events("start")) == 1  # The stored votes were enough to tell.

    assert "ignored the label format" in job.run(run__min_label_share=0).stdout
    assert job.status()["answered"] == 64


def test_a_run_stops_past_its_error_budget(job):
    job.write({f"c{number}": sentences(number, "LONG") for number in range(64)})
    assert "past the error budget" in job.run(code=1, run__errors_allowed=5).stderr
    status = job.status()
    assert (status["state"], status["phases"]["select"]["cases"]) == ("stopped", 0)
    assert 5 < status["failed"] < 64
    assert support.ehrqa("export", job.out, "-o", job.folder / "x.jsonl").code == 2
    assert not (job.folder / "x.jsonl").exists()
    wait_until(gpus_are_free)


def test_the_ablation_votes_once_and_gives_every_row(job):
    job.write({name: [*texts, f"EXTRA {name}."] for name, texts in corpus(3).items()})
    labels = ["essential", "essential", "not-relevant", "not-relevant", "supplementary"]
    answers = [{"sentence_id": n, "relevance": label} for n, label in enumerate(labels, 1)]
    key = job.folder / "key.json"
    key.write_text(json.dumps([{"case_id": f"c{n}", "answers": answers} for n in range(3)]))
    command = ["ablate", job.input, "--key", key, "--out", job.out, "--profile", job.profile]

    outcome = support.ehrqa(*command, "--no-text-metrics")

    assert outcome.code == 0, outcome.stderr
    lines = [line.split(" | ") for line in outcome.stdout.split("\n\n")[1].splitlines()[2:]]
    factuality = {line[0].removeprefix("| "): float(line[2]) for line in lines}
    assert factuality.pop("Strict") > factuality.pop("Lenient")
    assert factuality.pop("One sample") <= 80
    assert factuality == {
        "Majority vote": 80.0,
        "GT-Strict": 100.0,
        "GT-Lenient": 80.0,
        "Whole-note baseline": 66.7,
        "Cite everything": 57.1,
    }
    assert "Published factuality" in outcome.stdout
    assert ",200," in (job.out / "sweeps.csv").read_text()
    assert (job.out / "sweeps.png").read_bytes().startswith(b"\x89PNG")
    assert support.ehrqa(*command, "--no-text-metrics").stdout == outcome.stdout
    assert len(job.seeds()) == 15
    assert len(job.events("start")) == len(job.events("start", "writer")) == 1
