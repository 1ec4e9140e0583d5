"""A run folder to one HTML file, with its styles, script and data inside."""

import base64
import hashlib
from collections.abc import Iterable, Iterator
from importlib import resources
from string import Template
from typing import Any, NamedTuple

from ehrqa.errors import InputError
from ehrqa.ingest.key import KeyCase, label_cases, read_key
from ehrqa.pipeline.folder import RunFolder
from ehrqa.records import CURES, Case
from ehrqa.report.flags import FLAGS
from ehrqa.report.scores import scores
from ehrqa.report.selection import Selection, script_json
from ehrqa.storage import Location

_STYLES = ("page.css", "case.css")
_SCRIPTS = ("common.js", "review.js", "note.js", "answer.js", "summary.js", "app.js")


class Written(NamedTuple):
    file: Location
    shown: int
    total: int


def write_report(run: str, output: str, *, key: str | None = None, limit: int = 1000) -> Written:
    """Scores cover the whole key, also its cases that the page has no room for."""
    folder, file = RunFolder(run), Location.of(output)
    if not file.name.lower().endswith((".html", ".htm")) or file.is_folder():
        raise InputError(f"-o {output}: name a file that ends in .html")
    entries = _read_labels(key) if key else {}
    selection = Selection(limit)
    labelled = label_cases(_offered(folder.cases(), entries, selection), entries)
    settings = folder.settings
    # Examples that are drawn for each case leave that case out; shared ones cannot.
    examples = folder.manifest.example_cases if settings.examples.shared else []
    seen = {*settings.select.fitted_on, *examples}
    about = {
        "run": folder.root.name,
        "models": [m.model for m in (settings.classifier, settings.writer) if m.engine != "none"],
        "statuses": selection.statuses,
        "oversized": selection.oversized,
        "flags": FLAGS,
        "cures": CURES,
        "scores": scores(labelled, seen) if labelled else None,
    }
    cases = selection.cases()
    file.write(_render(about, cases).encode())
    return Written(file, len(cases), selection.statuses.total())


def _read_labels(key: str) -> dict[str, KeyCase]:
    entries = {case_id: entry for case_id, entry in read_key(key).items() if entry.labels}
    if not entries:
        raise InputError(f"{key} has no relevance labels; use a dev key or a reviewer's")
    return entries


def _offered(
    cases: Iterable[Case], key: dict[str, KeyCase], selection: Selection
) -> Iterator[Case]:
    """Lets one pass over the run serve both the selection and the key."""
    for case in cases:
        selection.offer(case, key[case.case_id].labels if case.case_id in key else {})
        yield case


def _render(about: dict[str, Any], cases: list[bytes]) -> str:
    style, script = _source(*_STYLES), _source(*_SCRIPTS)
    return Template(_source("page.html")).substitute(
        policy=f"default-src 'none'; style-src {_hash(style)}; script-src {_hash(script)}; "
        "base-uri 'none'; form-action 'none'",
        style=style,
        script=script,
        about=script_json(about).decode(),
        cases=b",\n".join(cases).decode(),
    )


def _source(*names: str) -> str:
    folder = resources.files("ehrqa.report")
    return "\n".join((folder / name).read_text(encoding="utf-8") for name in names)


def _hash(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"
