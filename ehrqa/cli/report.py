import click


@click.command()
@click.argument("run")
@click.option("-o", "--output", required=True, metavar="FILE.html", help="The page to write.")
@click.option("--key", metavar="JSON", help="Labels to compare with, for some or all cases.")
@click.option(
    "--limit",
    type=click.IntRange(min=1),
    default=1000,
    show_default=True,
    metavar="N",
    help="The most cases to show; doubtful ones come first.",
)
def report(run: str, output: str, key: str | None, limit: int) -> None:
    """Write a page on which a clinician reviews RUN's answers.

    The page is one file that uses no network. It holds patient text.
    """
    from ehrqa.review.page import write_report

    written = write_report(run, output, key=key, limit=limit)
    click.echo(f"{written.file}: {written.shown:,} of {written.total:,} cases")
    if written.shown < written.total:
        cure = "raise --limit" if written.shown == limit else "the page is at its size limit"
        click.echo(f"Some cases were left out ({cure}); `ehrqa export` gives them all.", err=True)
