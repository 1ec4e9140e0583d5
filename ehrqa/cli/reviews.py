"""The --review option of export, score and calibrate."""

from collections.abc import Callable
from functools import wraps
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from ehrqa.outputs.reviews import Reviews


def review_option(command: Callable[..., None]) -> Callable[..., None]:
    """More files may follow the first, as they do from a shell's `reviews/*.json`."""

    @click.option(
        "--review",
        "review_files",
        multiple=True,
        metavar="FILE...",
        help="Decisions saved from the review page.",
    )
    @click.argument("more", nargs=-1, metavar="")
    @wraps(command)
    def with_reviews(review_files: tuple[str, ...], more: tuple[str, ...], **others: Any) -> None:
        if more and not review_files:
            raise click.UsageError(f"Got unexpected extra argument ({more[0]})")
        command(review_files=[*review_files, *more], **others)

    return with_reviews


def warn_of(reviews: "Reviews") -> None:
    for problem in reviews.problems():
        # Ids and names come from a file, which must not drive the terminal.
        click.echo("".join(c if c.isprintable() else " " for c in problem), err=True)
