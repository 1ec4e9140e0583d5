"""What a later attempt at a run keeps, and what it must do again."""

import json

import pytest

from ehrqa.charts.survey import survey_input
from ehrqa.engines import loading
from ehrqa.engines.loading import find_revision, pin_models
from ehrqa.profiles import load_settings
from ehrqa.runs.attempts import Source, begin_attempt, fingerprint_chain, keep_votes
from ehrqa.runs.folder import RunFolder
from ehrqa.runs.materials import fit_to_input, load_materials
from ehrqa.runs.shards import write_shard
from tests.support import make_case, write_xml


@pytest.fixture
def hub(monkeypatch):
    """Its last item is the newest revision of every model."""
    revisions = ["first"]
    monkeypatch.setattr(loading, "check_installed", lambda _: None)
    monkeypatch.setattr(loading, "find_revision", lambda _, revision: revision or revisions[-1])
    return revisions


@pytest.fixture
def attempt(tmp_path, hub):
    source = write_xml(tmp_path / "in.xml", {str(number): ["Text."] for number in range(64)})

    def attempt(changes=None):
        folder, settings = RunFolder(tmp_path / "run"), load_settings("laptop", changes)
        survey = survey_input(str(source), None, settings, None)
        fit_to_input(materials := load_materials(settings, print), survey, print)
        begin_attempt(folder, survey, materials, print)
        return folder

    return attempt


def chain(source, changes=None):
    return fingerprint_chain(load_materials(load_settings("paper", changes), print), source)


def test_the_run_id_stays(attempt):
    assert attempt().manifest.run_id == attempt({"select.cut": 0.9}).manifest.run_id


def test_a_run_keeps_its_revisions_though_the_hub_moves(attempt, hub):
    before = attempt().manifest
    hub.append("second")
    after = attempt().manifest
    assert (after.chain, list(after.models.values())) == (before.chain, ["first"])


def test_shards_keep_their_size_when_the_input_is_read_again(attempt):
    changes = {"input.sentence_budget": 9, "run.shard_size": 1}
    assert attempt().manifest.shard_size == attempt(changes).manifest.shard_size == 4


def test_votes_are_kept_only_for_the_same_question_and_sentences(attempt):
    voted = [make_case("One.", "Two.", case_id=name) for name in "abc"]
    for case in voted:
        for sentence in case.sentences:
            sentence.votes, sentence.score = [3, 1, 0], 0.75
    write_shard(attempt().shard_file("vote", "000000-000"), voted)
    cases = [
        make_case("One.", "Two.", case_id="a"),
        make_case("One.", "Three.", case_id="b"),
        make_case("One.", "Two.", case_id="c", question="How?"),
    ]

    folder = attempt({"input.sentence_budget": 9})

    keep_votes(folder, "000000-000", cases)

    assert cases[0] == voted[0]
    assert [case.is_scored for case in cases] == [True, False, False]


def test_votes_are_cast_again_if_other_sentences_might_get_them(attempt):
    voted, cases = ([make_case("One.", "Two.", case_id=name) for name in "ab"] for _ in range(2))
    for case in voted:
        case.candidates, case.sentences[0].votes = [["1"]], [3, 1, 0]
    write_shard(attempt().shard_file("vote", "000000-000"), voted)
    cases[1].sentences[0].outdated_by = "2"

    keep_votes(attempt({"input.sentence_budget": 9}), "000000-000", cases)

    assert [case.candidates for case in cases] == [[["1"]], None]


def test_the_seed_decides_a_sample():
    for sample, is_same in ((None, True), (3, False)):
        first, second = (chain(Source("input", sample=sample), {"seed": n}) for n in (1, 2))
        assert (first["prepare"] == second["prepare"]) == is_same


def test_a_fine_tune_of_the_same_size_is_another_revision(tmp_path):
    revisions = set()
    for weights in (b"aaaa", b"aaab", b"aaaa"):
        (tmp_path / "model.safetensors").write_bytes(weights)
        revisions.add(find_revision(str(tmp_path), ""))
    assert len(revisions) == 2


def test_the_checker_is_pinned_when_it_only_aligns(tmp_path, hub):
    (tmp_path / "config.json").write_text(json.dumps({"id2label": {"0": "entailment"}}))
    settings = load_settings("laptop", {"check.model": str(tmp_path), "answer.align": "key.json"})
    assert pin_models(settings, {})[0].check.revision == "first"
