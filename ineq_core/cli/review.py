"""`ineq review`."""

import typer

from ineq_core.cli.common import ConfigOption, JsonOption, console, print_json, workspace

commands = typer.Typer()
review = typer.Typer(help="Work through the review queue.", no_args_is_help=True)
commands.add_typer(review, name="review")


@review.command("list")
def list_queue(config: ConfigOption = None, json: JsonOption = False) -> None:
    """List the flagged experiments."""
    from ineq_core.store.reviews import review_queue

    with workspace(config) as opened, opened.database.transaction() as connection:
        rows = review_queue(connection)
    if json:
        print_json(rows)
    else:
        for row in rows:
            console().print(*row.values())
