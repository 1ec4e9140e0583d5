"""A run folder to one HTML file, with its styles, script and data inside."""

import base64
import hashlib
from importlib import resources
from string import Template
from typing import Any, NamedTuple

from ehrqa.config import EngineKind
from ehrqa.errors import InputError
from ehrqa.inputs.key import KeyCase, label_cases
from ehrqa.reasons import CURES
from ehrqa.review.flags import FLAGS
from ehrqa.review.scores import scores
from ehrqa.review.selection import Selection, script_json
from ehrqa.runs.folder import RunFolder
from ehrqa.storage import Location

_STYLES = ("page.css", "case.css")
_SCRIPTS = ("common.js", "review.js", "note.js", "answer.js", "summary.js", "app.js")


class Written(NamedTuple):
    file: Location
    shown: int
    total: int


def write_report(run: str, output: str, *, key: str | None = None, limit: int = 1000) -> Written:
    """Scores cover every case that the run and the key share, on the page or not."""
    folder, file = RunFolder(run), Location.of(output)
    if not file.name.lower().endswith((".html", ".htm")) or file.is_folder():
        raise InputError(f"-o {output}: name a file that ends in .html")
    entries = _read_labels(folder, key) if key else {}
    selection = Selection(limit)
    keyed = []
    for case in folder.cases():
        entry = entries.get(case.case_id)
        selection.offer(case, entry.labels if entry else {})
        if entry:
            keyed.append(case)
    if key and not keyed:
        raise InputError(f"{key} labels no case of this run; use the key that belongs to it")
    labelled = label_cases(keyed, {case.case_id: entries[case.case_id] for case in keyed})
    settings = folder.settings
    # Examples that are drawn for each case leave that case out; shared ones cannot.
    examples = folder.manifest.example_cases if settings.examples.shared else []
    seen = {*settings.select.fitted_on, *examples}
    about = {
        "run": folder.root.name,
        "models": [
            m.model for m in (settings.classifier, settings.writer) if m.kind is not EngineKind.NONE
        ],
        "statuses": selection.statuses,
        "routes": selection.routes,
        "oversized": selection.oversized,
        "flags": FLAGS,
        "cures": CURES,
        "key_cases": len(entries),
        "scores": scores(labelled, seen) if labelled else None,
    }
    cases = selection.cases()
    file.write(_render(about, cases).encode())
    return Written(file, len(cases), selection.statuses.total())


def _read_labels(folder: RunFolder, key: str) -> dict[str, KeyCase]:
    entries = {case_id: entry for case_id, entry in folder.read_key(key).items() if entry.labels}
    if not entries:
        raise InputError(f"{key} has no relevance labels; use a dev key or a reviewer's")
    return entries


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
    folder = resources.files("ehrqa.review")
    return "\n".join((folder / name).read_text(encoding="utf-8") for name in names)


def _hash(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"
