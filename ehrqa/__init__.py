"""Cited draft answers to patients' questions from their health records.

Only the names below are public. Every module under this one may change.
"""

from ehrqa.api import Run, run
from ehrqa.errors import InputError, RunError

__all__ = ["InputError", "Run", "RunError", "run"]
__version__ = "0.1.0"
