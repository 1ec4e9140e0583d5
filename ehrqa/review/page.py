"""Write a run's review pages."""

import base64
import hashlib
from collections import Counter
from importlib import resources
from string import Template
from typing import Any, NamedTuple
from urllib.parse import quote

from ehrqa.config import EngineKind
from ehrqa.errors import InputError
from ehrqa.inputs.key import KeyCase, label_cases
from ehrqa.outputs.decisions import FORMAT
from ehrqa.records import Case
from ehrqa.review.files import CONTINUED, make_room, page_file, spool_for
from ehrqa.review.flags import FLAGS
from ehrqa.review.packing import PARTS, script_json
from ehrqa.review.paging import Queue, Sheet
from ehrqa.review.scores import scores
from ehrqa.runs.folder import RunFolder
from ehrqa.storage import Location

_STYLES = ("page.css", "case.css", "note.css")
# Joined into one module, in this order.
_SCRIPTS = (
    *("common.js", "data.js", "storage.js", "decisions.js", "saving.js", "labels.js"),
    *("note.js", "citations.js", "warnings.js", "draft.js", "others.js", "reply.js"),
    *("case.js", "filters.js", "list.js", "keys.js", "summary.js", "app.js"),
)


class Written(NamedTuple):
    pages: dict[Location, int]  # how many cases each holds
    total: int


def write_report(
    run: str, output: str, *, key: str | None = None, limit: int | None = None
) -> Written:
    """Scores cover every case that the run and the key share, on a page or not."""
    folder, first = RunFolder(run), Location.of(output)
    if not first.name.lower().endswith((".html", ".htm")) or first.is_folder():
        raise InputError(f"-o {output}: name a file that ends in .html")
    entries = _read_labels(folder, key) if key else {}
    with spool_for(first) as spool:
        queue, keyed = Queue(spool, limit), []
        for case in folder.cases():
            entry = entries.get(case.case_id)
            queue.offer(case, entry.labels if entry else {})
            if entry:
                keyed.append(case)
        if key and not keyed:
            raise InputError(f"{key} labels no case of this run; use the key that belongs to it")
        about = _about(folder, entries, keyed)
        return Written(_write_pages(first, queue, about), queue.statuses.total())


def _read_labels(folder: RunFolder, key: str) -> dict[str, KeyCase]:
    entries = {case_id: entry for case_id, entry in folder.read_key(key).items() if entry.labels}
    if not entries:
        raise InputError(f"{key} has no relevance labels; use a dev key or a reviewer's")
    return entries


def _about(folder: RunFolder, entries: dict[str, KeyCase], keyed: list[Case]) -> dict[str, Any]:
    labelled = label_cases(keyed, {case.case_id: entries[case.case_id] for case in keyed})
    settings = folder.settings
    # Examples that are drawn for each case leave that case out; shared ones cannot.
    examples = folder.manifest.example_cases if settings.examples.shared else []
    seen = {*settings.select.fitted_on, *examples}
    return {
        "run": folder.root.name,
        "run_id": folder.manifest.run_id,
        "format": FORMAT,
        "parts": PARTS,
        "models": [
            m.model for m in (settings.classifier, settings.writer) if m.kind is not EngineKind.NONE
        ],
        "flags": FLAGS,
        "key_cases": len(entries),
        "scores": scores(labelled, seen) if labelled else None,
    }


def _write_pages(first: Location, queue: Queue, about: dict[str, Any]) -> dict[Location, int]:
    pages = queue.pages()
    files = [page_file(first, number) for number in range(1, len(pages) + 1)]
    make_room(first, len(pages))
    about = about | {
        "statuses": queue.statuses,
        "routes": queue.routes,
        "left_out": queue.statuses - Counter(entry.status for page in pages for entry in page),
        "pages": [
            {"link": quote(file.name), "urgent": sum(entry.is_urgent for entry in page)}
            for file, page in zip(files, pages, strict=True)
        ],
    }
    for place, (file, page) in enumerate(zip(files, pages, strict=True)):
        file.write(_render(about | {"page": place}, queue.sheet(page)).encode())
    return dict(zip(files, map(len, pages), strict=True))


def _render(about: dict[str, Any], sheet: Sheet) -> str:
    style, script = _source(*_STYLES), _source(*_SCRIPTS)
    return Template(_source("page.html")).substitute(
        continued=CONTINUED if about["page"] else "",
        policy=f"default-src 'none'; style-src {_hash(style)}; script-src {_hash(script)}; "
        "base-uri 'none'; form-action 'none'",
        style=style,
        script=script,
        about=script_json(about).decode(),
        cases=b",\n".join(sheet.heads).decode(),
        sentences=b"\n".join(sheet.sentences).decode(),
        parts=b"\n".join(sheet.parts).decode(),
    )


def _source(*names: str) -> str:
    folder = resources.files("ehrqa.review") / "web"
    return "\n".join((folder / name).read_text(encoding="utf-8") for name in names)


def _hash(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"
