"""ehrqa ablate"""

import click

from ehrqa.access import granting
from ehrqa.cli.running import set_option
from ehrqa.cli.score import alignscore_option, no_text_metrics_option, quickumls_option


@click.command()
@click.argument("xml")
@click.option("--key", required=True, metavar="JSON", help="The labels of the cases in XML.")
@click.option("--out", required=True, metavar="DIR", help="For the tables, the plot and the votes.")
@click.option("--profile", default="paper", show_default=True, metavar="NAME|FILE.toml")
@set_option
@alignscore_option
@quickumls_option
@no_text_metrics_option
def ablate(
    xml: str,
    key: str,
    out: str,
    profile: str,
    assignments: tuple[str, ...],
    alignscore: str | None,
    quickumls: str | None,
    no_text_metrics: bool,
) -> None:
    """Reproduce the paper's Table 1, and sweep thresholds and sample counts."""
    from ehrqa.evaluation.ablation.experiment import plan_experiment, run_models
    from ehrqa.evaluation.ablation.tables import write_results
    from ehrqa.evaluation.scoring.text import TextMetrics
    from ehrqa.inputs.key import read_key
    from ehrqa.profiles import load_settings, parse_overrides
    from ehrqa.storage import Location

    # One pass gives 200 votes for the price of one, from the same distribution.
    overrides = {"vote.method": "one-pass", "examples.shared": False} | parse_overrides(assignments)
    settings = load_settings(profile, overrides | {"examples.source": xml, "examples.key": key})
    with granting(settings.run.access):
        folder = Location.of(out)
    experiment = plan_experiment(xml, key, folder, settings)
    metrics = TextMetrics(alignscore, quickumls, skip=no_text_metrics)
    metrics.missing()  # A wrong checkpoint or index should fail before the models run.
    run_models(experiment)
    click.echo(write_results(experiment, read_key(key), metrics, folder))
