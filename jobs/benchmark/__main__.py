"""python -m jobs.benchmark engines|scale|laptop --out DIR"""

import json
from math import ceil
from pathlib import Path
from typing import Any

import click
from matplotlib.figure import Figure

from ehrqa.cli.running import set_option
from ehrqa.engines.loading import switch_off_telemetry
from ehrqa.profiles import load_settings, parse_overrides
from jobs.benchmark import contenders, overhead, workload
from jobs.benchmark.contenders import Result, in_new_process


def _new_folder(_context: click.Context, _option: click.Parameter, path: str) -> Path:
    if Path(path).exists():
        raise click.BadParameter("give a new folder, since stored work would be reused")
    Path(path).mkdir(parents=True)
    return Path(path).resolve()


out_option = click.option("--out", required=True, metavar="DIR", callback=_new_folder)


@click.group()
def benchmark() -> None:
    """Each command runs its contenders one after another, on the same cases."""
    switch_off_telemetry()


@benchmark.command()
@out_option
@click.option("--hardware", type=click.Choice(["cpu", "gpu"]), default="cpu", show_default=True)
@click.option("--cases", type=click.IntRange(1), help="By default 6 on a CPU and 512 on a GPU.")
@click.option("--random-weights", is_flag=True, help="On a GPU: the real shapes, with no download.")
@click.option("--tokenizer", default="", help="For random weights; by default the tiny model's.")
@click.option("--skip", multiple=True, type=click.Choice(["literal", "stock"]))
@set_option
def engines(
    out: Path,
    hardware: str,
    cases: int | None,
    random_weights: bool,
    tokenizer: str,
    skip: tuple[str, ...],
    assignments: tuple[str, ...],
) -> None:
    """The cluster profile against the literal method, Ray's own stage and bare vLLM."""
    overrides = workload.model_overrides(hardware, random_weights, tokenizer, out)
    settings = load_settings("cluster", overrides | parse_overrides(assignments))
    questions, run = out / "questions.parquet", str(out / "run")
    workload.write_questions(questions, cases or (6 if hardware == "cpu" else 512))

    ours = in_new_process(contenders.ours, str(questions), run, settings)
    phases = {phase: {"ours": result} for phase, result in ours.items()}
    phases["voting"]["ceiling"] = in_new_process(contenders.voting_ceiling, run)
    phases["writing"]["ceiling"] = in_new_process(contenders.writing_ceiling, run)
    if "literal" not in skip:
        phases["voting"]["literal"] = in_new_process(contenders.literal, run)
    if "stock" not in skip:
        try:
            phases["voting"]["stock"] = in_new_process(contenders.stock, run)
        except Exception as error:
            click.echo(f"stock did not run here: {type(error).__name__}: {error!s:.300}")

    machine = workload.describe_hardware(hardware) + (", random weights" if random_weights else "")
    _save(out / "engines.json", {"hardware": machine, **phases})
    click.echo(f"\n{machine}\n")
    click.echo(
        "| phase | contender | start-up s | work s | cases/s | tokens/s | cached | ours ÷ this |"
    )
    click.echo("|---" * 8 + "|")
    for phase, results in phases.items():
        for name, result in results.items():
            click.echo(_row(phase, name, result, results["ours"]))
    gap = phases["voting"]["ceiling"]["largest_probability_gap"]
    click.echo(f"\nLargest gap between our probabilities and the bare engine's: {gap:.1e}")
    _plot(phases, machine).savefig(out / "engines.png", dpi=100)


@benchmark.command()
@out_option
@click.option(
    "--cases", default=10_000, show_default=True, help="The second run has ten times more."
)
def scale(out: Path, cases: int) -> None:
    """The whole pipeline with an instant stand-in engine, at two sizes."""
    results = []
    for count in (cases, 10 * cases):
        workload.write_questions(questions := out / f"{count}.parquet", count)
        results.append(
            in_new_process(overhead.whole_pipeline, str(questions), str(out / str(count)))
        )
    small, large = results
    growth = {name: large[name] / small[name] for name in ("seconds", "driver_peak_mb")}
    _save(
        out / "scale.json",
        {"hardware": workload.describe_hardware(), "runs": results, "growth": growth},
        show=True,
    )


@benchmark.command()
@out_option
@click.option("--sentences", default=5000, show_default=True)
def laptop(out: Path, sentences: int) -> None:
    """The laptop profile against its bare cross-encoder."""
    questions, run = out / "questions.parquet", str(out / "run")
    workload.write_questions(questions, ceil(sentences / workload.SENTENCES_PER_CASE))
    ours = in_new_process(overhead.laptop, str(questions), run)
    bare = in_new_process(overhead.bare_cross_encoder, run)
    result = {"laptop": ours, "bare": bare, "ratio": ours["seconds"] / bare["seconds"]}
    _save(out / "laptop.json", {"hardware": workload.describe_hardware(), **result}, show=True)


def _save(file: Path, result: dict[str, Any], show: bool = False) -> None:
    file.write_text(json.dumps(result, indent=1))
    if show:
        click.echo(file.read_text())


def _speed(result: Result) -> float:
    return float(result["cases"] / result["seconds"])


def _row(phase: str, name: str, result: Result, ours: Result) -> str:
    tokens = (result["prompt_tokens"] + result["output_tokens"]) / result["seconds"]
    cached = result["cached_tokens"]
    hits = "–" if cached is None else f"{cached / result['prompt_tokens']:.1%}"
    return (
        f"| {phase} | {name} | {result['startup_seconds']:.0f} | {result['seconds']:.1f} "
        f"| {_speed(result):.3g} | {tokens:,.0f} | {hits} | {_speed(ours) / _speed(result):.2f} |"
    )


def _plot(phases: dict[str, dict[str, Result]], machine: str) -> Figure:
    figure = Figure(figsize=(9, 2.8), layout="constrained")
    figure.suptitle(machine, fontsize=10)
    for axes, (phase, results) in zip(figure.subplots(1, 2), phases.items(), strict=True):
        colours = ["tab:blue" if name == "ours" else "silver" for name in results]
        bars = axes.barh(list(results), list(map(_speed, results.values())), color=colours)
        axes.bar_label(bars, fmt="%.3g", padding=3)
        axes.set(title=phase.capitalize(), xlabel="cases/s", xmargin=0.15)
        axes.invert_yaxis()
    return figure


if __name__ == "__main__":
    benchmark()
