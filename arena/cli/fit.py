"""`arena fit`: a robust model, and the rows that it doubts."""

from collections.abc import Iterator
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
@click.option("--seed", default=0, show_default=True, help="Seeds the folds and the subsamples.")
@click.option(
    "--eta", type=float, help="The share of bad rows that the bound allows for.  [default: 0.1]"
)
def fit_command(data: str | None, out: str | None, overwrite: bool, **options: Any) -> None:
    """Train the robust learner on a table that may be poisoned.

    Writes DIR/model.json, which arena.Model.load reads, and DIR/suspects.csv: every row with its
    line in the file, the most suspicious first. Prints the model's error out of fold beside
    logistic regression's, and a bound on its error on good rows.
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
        *_errors(found),
        f"If at most {found.eta * 100:g}% of the rows are bad, the model errs on at most "
        f"{found.bound:.1%} of good ones.",
        f"The most suspicious are on lines {listing(rows.line[:10])}.",
        "Suspicion is no proof: rows that are honestly mislabelled or unusual rank high too.",
        f"Wrote {model} and {suspects}.",
    )
    click.echo("\n".join(map(printable, lines)))


def _errors(found: Any) -> Iterator[str]:
    ours, plain = found.errors, found.logistic_errors
    yield "Error out of fold, on the file as it is (logistic regression's in brackets):"
    yield f"  {ours.overall:6.1%} ({plain.overall:5.1%}) on all rows"
    for label, error in ours.by_class.items():
        yield f"  {error:6.1%} ({plain.by_class[label]:5.1%}) on rows labelled {label}"
