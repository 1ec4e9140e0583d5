import click


@click.command()
@click.argument("run")
@click.option("-o", "--output", required=True, metavar="FILE.html", help="The page to write.")
@click.option("--key", metavar="JSON", help="Labels to compare with, for some or all cases.")
@click.option(
    "--limit",
    type=click.IntRange(min=1),
    metavar="N",
    help="The most cases to show: the urgent, the oldest, then the doubtful.  [default: all]",
)
def report(run: str, output: str, key: str | None, limit: int | None) -> None:
    """Write a page on which a clinician edits, approves or rejects RUN's drafts.

    The page is one file that uses no network. It holds patient text. A large run goes on in
    FILE-2.html, FILE-3.html and so on.
    """
    from ehrqa.review.page import write_report

    written = write_report(run, output, key=key, limit=limit)
    for file, shown in written.pages.items():
        click.echo(f"{file}: {shown:,} of {written.total:,} cases")
    if sum(written.pages.values()) < written.total:
        click.echo("Some cases were left out; raise --limit, or omit it to show all.", err=True)
