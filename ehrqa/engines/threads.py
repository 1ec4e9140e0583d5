"""Threads for an engine's own work."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache


def threads(count: int) -> Callable[[], ThreadPoolExecutor]:
    """Gives one pool in each process. Threads do not survive a fork, as web servers make."""
    by_process = lru_cache(maxsize=1)(lambda _: ThreadPoolExecutor(count))
    return lambda: by_process(os.getpid())
