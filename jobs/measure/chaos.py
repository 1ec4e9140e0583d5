"""Kills a run and damages its files at random, and checks that it ends with the clean run's rows.

python -m jobs.measure.chaos --work /tmp/chaos --rounds 20 -- questions.csv --notes notes.csv

What follows `--` goes to `ehrqa run`. The engine must give the same answer twice.
"""

import os
import random
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import click

from ehrqa import InputError, Run


def harm(folder: Path, rng: random.Random) -> str:
    """Damages one of the phases' files, or one shard in every phase, and says how."""
    files = sorted(file for file in folder.glob("*/*/**/[!.]*") if file.is_file())
    if not files:
        return "nothing to damage"
    file, how = rng.choice(files), rng.choice(["truncate", "delete", "flip", "replace", "lose"])
    data = bytearray(file.read_bytes())
    if how == "truncate":
        file.write_bytes(data[: rng.randint(0, max(len(data) - 1, 0))])
    elif how == "flip" and data:
        data[rng.randrange(len(data))] ^= 1 << rng.randrange(8)
        file.write_bytes(data)
    elif how == "replace":
        file.write_bytes(rng.choice(files).read_bytes())
    else:
        for lost in files:
            if lost == file or (how == "lose" and lost.name == file.name):
                lost.unlink()
    return f"{how} {file.relative_to(folder)}"


def rows(folder: Path) -> list[dict[str, Any]]:
    return [row | {"run_id": None} for row in Run(folder).to_arrow().to_pylist()]


def _run(arguments: tuple[str, ...], out: Path, seconds: float | None = None) -> None:
    command = [sys.executable, "-m", "ehrqa", "run", *arguments, "--out", str(out)]
    driver = subprocess.Popen(command, stdout=subprocess.DEVNULL, start_new_session=True)
    try:
        if driver.wait(seconds):
            raise click.ClickException(f"the run in {out} failed")
    except subprocess.TimeoutExpired:
        click.echo(f"killed after {seconds:.1f} s")
    finally:
        with suppress(ProcessLookupError):
            os.killpg(driver.pid, signal.SIGKILL)
        driver.wait()


@click.command(help=__doc__)
@click.argument("arguments", nargs=-1, required=True)
@click.option("--work", required=True, type=click.Path(path_type=Path), help="A new folder.")
@click.option("--rounds", default=20, show_default=True)
@click.option("--seed", default=0, show_default=True)
def main(arguments: tuple[str, ...], work: Path, rounds: int, seed: int) -> None:
    work.mkdir(mode=0o700, parents=True)
    rng, started, out = random.Random(seed), time.monotonic(), work / "harmed"
    _run(arguments, work / "clean")
    seconds, clean = time.monotonic() - started, rows(work / "clean")
    for _ in range(rounds):
        # Mostly early, as a run that heals ends sooner than a clean one.
        _run(arguments, out, rng.triangular(0, 1.2, 0.1) * seconds)
        for _ in range(rng.randint(1, 4)):
            click.echo(harm(out, rng))
        with suppress(InputError):  # A reader may refuse, but never give less.
            if rows(out) != clean:
                raise click.ClickException(f"a reader took damaged {out} for whole")
    _run(arguments, out)
    if rows(out) != clean or Run(out).summary()["state"] != "finished":
        raise click.ClickException(f"{out} did not heal to the clean run's rows")
    click.echo(f"After {rounds} rounds, all {len(clean):,} rows are the clean run's.")


if __name__ == "__main__":
    main()
