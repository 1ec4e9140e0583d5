"""Measure the first stage's recall: python -m jobs.measure_shortlist --help"""

import json
import random
import time

import click

from ehrqa.charts.shortlist import ChartIndex
from ehrqa.charts.splitting.sentences import split_note
from ehrqa.inputs.archehr import read_cases
from ehrqa.inputs.key import LabelledCase, label_cases, read_key
from ehrqa.records import Sentence, one_line
from ehrqa.storage import Location

Note = list[Sentence]


def read_filler(path: str) -> list[Note]:
    notes = []
    for file in Location.of(path).expand():
        if file.suffix == ".xml":
            notes += [case.sentences for case in read_cases(file)]
        elif file.suffix == ".txt":
            text = file.read_text()
            notes.append(
                [
                    Sentence(id="", text=text[start:end], paragraph=paragraph, section=section)
                    for start, end, paragraph, section, *_ in split_note(text)
                ]
            )
    return notes


def bury(own: Note, others: list[Note], size: int, rng: random.Random, *, one_note: bool) -> Note:
    """A chart of the case's note among the first `size` sentences of the others, shuffled."""
    notes = [own]
    for note in others:
        if size > 0:
            notes.append(note[:size])
            size -= len(note)
    if size > 0:
        raise click.UsageError(f"the filler is {size} sentences short; give more, or lower --size")
    rng.shuffle(notes)
    paragraphs: dict[tuple[int, int], int] = {}
    return [
        Sentence(
            id=sentence.id if note is own else "",
            text=sentence.text,
            section=sentence.section,
            note_id="0" if one_note else str(number),
            paragraph=paragraphs.setdefault((number, sentence.paragraph), len(paragraphs)),
        )
        for number, note in enumerate(notes)
        for sentence in note
    ]


def measure(
    cases: list[LabelledCase], filler: list[Note], size: int, budget: int, *, one_note: bool
) -> dict[str, float]:
    found = essential = complete = 0
    seconds = 0.0
    for labelled in cases:
        case, rng = labelled.case, random.Random(labelled.case.case_id)
        # The set's other cases come first: they are the hardest to tell from this one.
        others = [other.case.sentences for other in cases if other is not labelled]
        others = rng.sample(others, len(others)) + rng.sample(filler, len(filler))
        chart = bury(case.sentences, others, size, rng, one_note=one_note)
        started = time.process_time()
        chosen = ChartIndex(chart).best(f"{case.question} {case.narrative}", budget)
        seconds += time.process_time() - started
        kept = {one_line(chart[place].text) for place in chosen}  # Any copy will do.
        hits = [
            one_line(sentence.text) in kept
            for sentence in case.sentences
            if labelled.labels.get(sentence.id) == "essential"
        ]
        found, essential, complete = found + sum(hits), essential + len(hits), complete + all(hits)
    return {
        "essential": essential,
        "found": found,
        "recall": round(100 * found / max(1, essential), 1),
        "cases": len(cases),
        "cases_with_all": complete,
        "cpu_seconds_per_case": round(seconds / len(cases), 3),
    }


@click.command()
@click.argument("xml")
@click.argument("key")
@click.argument("filler", nargs=-1)
@click.option("--size", default=2000, show_default=True, help="Sentences of other text.")
@click.option("--budget", default=200, show_default=True)
@click.option("--one-note", is_flag=True, help="Hide where each note begins and ends.")
def main(
    xml: str, key: str, filler: tuple[str, ...], size: int, budget: int, one_note: bool
) -> None:
    """Bury each labelled case among the others and FILLER (XML, or text files and folders)."""
    cases = label_cases(read_cases(Location.of(xml)), read_key(key))
    notes = [note for path in filler for note in read_filler(path)]
    click.echo(json.dumps(measure(cases, notes, size, budget, one_note=one_note)))


if __name__ == "__main__":
    main()
