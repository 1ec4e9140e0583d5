"""Holds a profile's models, and takes a case through every stage."""

import warnings
from collections.abc import Callable
from typing import Any

from ehrqa.config import Settings
from ehrqa.engines.loading import load_engine
from ehrqa.engines.pinning import pin_models
from ehrqa.engines.together import place_together
from ehrqa.outputs.rows import answer_row
from ehrqa.records import Case
from ehrqa.runs.materials import load_materials
from ehrqa.stages.steps import quote_stage, select_stage, write_stage
from ehrqa.stages.voting import vote_stage


class Desk:
    def __init__(self, settings: Settings, warn: Callable[[str], None] = warnings.warn) -> None:
        materials = load_materials(settings, warn)
        settings = materials.settings = pin_models(place_together(settings), {})[0]
        self.settings = settings
        writer = load_engine(settings.writer) if settings.has_writer else None
        self._stages = [
            vote_stage(materials, writer if settings.one_model else None),
            select_stage(materials),
            write_stage(materials, writer) if writer else quote_stage(materials),
        ]

    def answer(self, case: Case) -> dict[str, Any]:
        cases = [case]
        for stage in self._stages:
            cases = stage(cases)
        return answer_row(cases[0], None)
