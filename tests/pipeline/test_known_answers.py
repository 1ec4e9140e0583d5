import re

import pytest

from ehrqa.engines.protocol import Reply
from ehrqa.pipeline.doctor import check_answers
from ehrqa.profiles import load_settings
from ehrqa.runs.materials import load_materials


class Reader:
    """Answers by shared words. Its model's name is its fault."""

    def __init__(self, settings):
        self.fault = settings.model

    def complete(self, requests):
        return [self.reply("".join(request.prompt), request.choices) for request in requests]

    def reply(self, prompt, choices):
        if "France" in prompt:
            return Reply(text="ĠĠ!" if self.fault == "garbled" else "Paris.")
        topic = re.findall(r"Question: .*(ibuprofen|antibiotic|wrist)", prompt)[-1]
        if choices:
            fits = topic in prompt.rpartition("Sentence:")[2].lower() or self.fault == "garbled"
            shift = -4 if self.fault == "chatty" else 0
            return Reply(logprobs=[p + shift for p in ([0, -9, -9] if fits else [-9, -9, 0])])
        line = re.search(rf"^.*{topic}.*\|\d\|$", prompt, re.I | re.M)[0]
        return Reply(text=line if self.fault == "sound" else line.partition("|")[0])


@pytest.mark.parametrize("role", ["classifier", "writer"])
@pytest.mark.parametrize(
    ("fault", "more", "outcomes"),
    [
        ("sound", {}, ["ok", "ok"]),
        ("chatty", {}, ["ok", "failed"]),
        ("garbled", {}, ["failed", "failed"]),
        ("garbled", {"run.min_label_share": 0}, ["failed", "warning"]),
        ("garbled", {"ROLE.engine_args.load_format": "dummy"}, ["ok", "skipped"]),
    ],
)
def test_known_answers_tell_a_sound_model_from_a_broken_one(role, fault, more, outcomes):
    changes = {"ROLE.engine": f"{__name__}:Reader", "ROLE.model": fault} | more
    settings = load_settings("paper", {k.replace("ROLE", role): v for k, v in changes.items()})
    findings = check_answers(role, load_materials(settings, print))
    assert [finding.outcome for finding in findings] == outcomes
