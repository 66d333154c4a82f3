"""`arena fit`: a robust model, and the rows that it doubts."""

from pathlib import Path
from typing import Any

import click

from arena.cli.scenario_options import reading_options
from arena.core.errors import listing
from arena.core.text import counted, printable


@click.command("fit")
@reading_options
@click.option("--out", metavar="DIR", help="Where to write.  [default: NAME-fit, for NAME.csv]")
@click.option("--overwrite", is_flag=True, help="Replace the files of an earlier fit.")
@click.option("--seed", default=0, show_default=True, help="Seeds the learner's subsamples.")
def fit_command(data: str | None, out: str | None, overwrite: bool, **options: Any) -> None:
    """Train the robust learner on a table that may be poisoned.

    Writes DIR/model.json, which arena.Model.load reads, and DIR/suspects.csv: every row with its
    line in the file, the most suspicious first.
    """
    if data is None:
        raise click.UsageError("Name the table with --data FILE.")
    from arena.fitting.fit import destinations, fit
    from arena.scenarios.description import describe

    folder = Path(f"{Path(data).stem}-fit" if out is None else out)
    model, suspects = destinations(folder, overwrite, data)
    found = fit(data, **{key: value for key, value in options.items() if value is not None})
    for line in describe(found.table, own_model=False):
        click.echo(printable(line), err=True)
    found.save(folder, overwrite)
    rows = found.suspects
    lines = (
        f"Trained on {counted(len(rows), 'row')}. The model disagrees with "
        f"{(rows.label != rows.predicted).sum():,} of their labels, and distrusts "
        f"{counted(int(rows.distrusted.sum()), 'row')}.",
        f"The most suspicious are on lines {listing(rows.line[:10])}.",
        "Suspicion is no proof: rows that are honestly mislabelled or unusual rank high too.",
        f"Wrote {model} and {suspects}.",
    )
    click.echo("\n".join(map(printable, lines)))
