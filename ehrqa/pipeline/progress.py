"""One bar per phase on a terminal, and plain lines in a job log."""

import sys
import threading
import time
from collections.abc import Callable
from typing import Self

from tqdm import tqdm

_LOG_EVERY_SECONDS = 30


def say(message: str) -> None:
    tqdm.write(message, file=sys.stderr)


def warn(message: str) -> None:
    say(f"Warning: {message}.")


class Progress:
    def __init__(self, name: str, total: int, done: int = 0, unit: str = "cases") -> None:
        self.note: Callable[[], str] = str  # says what the phase is waiting for, if anything
        self._name, self._total, self._unit = name, total, unit
        self._done = self._done_before = done
        self._started = time.monotonic()
        self._bar = tqdm(
            desc=f"{name:<7}", total=total, initial=done, unit=f" {unit}", disable=None, smoothing=0
        )
        self._closed = threading.Event()
        self._ticker = threading.Thread(target=self._tick, daemon=True)

    def __enter__(self) -> Self:
        self._ticker.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._closed.set()
        self._ticker.join()
        if self._bar.disable:
            say(self._line())
        self._bar.close()

    def advance(self, count: int) -> None:
        self._done += count
        self._bar.update(count)

    def _tick(self) -> None:
        while not self._closed.wait(_LOG_EVERY_SECONDS if self._bar.disable else 1):
            if self._bar.disable:
                say(", ".join(filter(None, [self._line(), self.note()])))
            else:
                self._bar.set_postfix_str(self.note())

    def _line(self) -> str:
        elapsed = time.monotonic() - self._started
        line = f"{self._name}: {self._done:,}/{self._total:,} {self._unit}"
        line += f" in {tqdm.format_interval(elapsed)}"
        if self._done_before < self._done < self._total:
            left = elapsed * (self._total - self._done) / (self._done - self._done_before)
            line += f", ETA {tqdm.format_interval(left)}"
        return line
