"""ehrqa forget"""

import click

_FILES = {
    "rewritten": "shards rewritten",
    "staged": "staged or half-written files deleted",
    "strays": "other files deleted, which named the patient or could not be searched",
    "damaged": "damaged shards deleted; repeat the `ehrqa run` command to redo them",
}
_OUT_OF_REACH = """\
Not reached, and yours to erase:
  exports, review pages and review files outside this folder, and browsers that opened a page
  other runs, also those that this one skipped: forget the patient in each
  the input, backups and snapshots, and a bucket's old versions"""


@click.command()
@click.argument("run")
@click.option(
    "--patient",
    "patients",
    required=True,
    multiple=True,
    metavar="ID",
    help="As in an export's patient_id.",
)
def forget(run: str, patients: tuple[str, ...]) -> None:
    """Erase a patient from RUN, for good. If it is killed, repeat it.

    Any other file in RUN that may hold the patient is deleted too, so keep exports elsewhere.
    """
    from ehrqa.pipeline.progress import say
    from ehrqa.runs.folder import RunFolder
    from ehrqa.runs.forgetting import forget_patient

    if len(patients) > 1:  # Click would keep the last, and the others would seem erased.
        raise click.UsageError("give one --patient at a time")
    erased = forget_patient(RunFolder(run), patients[0], say)
    if erased.cases:
        click.echo(f"Erased {erased.cases:,} case{'s' * (erased.cases > 1)} of that patient.")
    elif erased.was_known:
        click.echo("That patient was already forgotten here.")
    else:
        click.echo(
            "No case of that patient was found: check the id. As the run is unfinished or damaged, "
            "it will leave that id out when it goes on."
        )
    for kind, words in _FILES.items():
        if erased.files[kind]:
            click.echo(f"  {erased.files[kind]:,} {words}")
    click.echo(_OUT_OF_REACH)
    if erased.unattributed:
        click.echo(
            f"  any that are theirs of the {erased.unattributed:,} cases that name no patient"
        )
