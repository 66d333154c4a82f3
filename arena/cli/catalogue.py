"""`arena list`: everything that has a name."""

import inspect
import textwrap
from collections.abc import Iterable

import click

from arena.core.errors import BadInput
from arena.core.text import printable


@click.command("list")
def list_command() -> None:
    """List the players, suites, distributions and data sets."""
    from arena.players.registry import Role, find_class, installed
    from arena.scenarios.distributions import DISTRIBUTIONS
    from arena.scenarios.reading import BUNDLED
    from arena.scenarios.scenario import NOISE_MODELS
    from arena.tournaments.suites import LATEST, SUITES

    def player(role: Role, name: str) -> list[str]:
        try:
            return _describe(find_class(role, name))
        except BadInput as error:
            return [f"Unavailable. {error}"]

    _section("Adversaries", ((name, player("adversary", name)) for name in installed("adversary")))
    suites = ((name, [f"{full}: {', '.join(SUITES[full])}"]) for name, full in LATEST.items())
    _section("Suites of adversaries", suites)
    _section("Learners", ((name, player("learner", name)) for name in installed("learner")))
    _section("Distributions", ((name, _describe(cls)) for name, cls in DISTRIBUTIONS.items()))
    click.echo(f"Noise models: {', '.join(NOISE_MODELS)}\nData sets: {', '.join(BUNDLED)}")


def _describe(cls: type) -> list[str]:
    from arena.players.registry import literal

    parameters = inspect.signature(cls).parameters.values()
    defaults = [
        p.name if p.default is p.empty else f"{p.name}={literal(p.default)}" for p in parameters
    ]
    return [inspect.cleandoc(cls.__doc__ or "").partition("\n")[0], ", ".join(defaults)]


def _section(title: str, entries: Iterable[tuple[str, list[str]]]) -> None:
    click.secho(title, bold=True)
    for name, paragraphs in entries:
        lines = [line for text in paragraphs for line in _wrapped(printable(text))]
        click.echo(f"  {printable(name):19} " + f"\n{'':22}".join(lines))
    click.echo()


def _wrapped(text: str) -> list[str]:
    return textwrap.wrap(text, 58, break_on_hyphens=False)
