"""Cited draft answers to patients' questions from their health records.

Only the names below are public. Every module under this one may change.
"""

from ehrqa.api import Answerer, Run, run
from ehrqa.errors import InputError, RunError
from ehrqa.migration import VERSION

__all__ = ["Answerer", "InputError", "Run", "RunError", "run"]
__version__ = VERSION
