"""`arena new`: a working plugin and its test, to start from."""

import keyword
import re
import sys
from importlib.util import find_spec
from pathlib import Path
from string import Template
from typing import TYPE_CHECKING

import click

from arena.core.errors import BadInput

if TYPE_CHECKING:
    from arena.players.registry import Role

_TEMPLATES = Path(__file__).with_name("templates")


@click.command("new")
@click.argument("role", type=click.Choice(["adversary", "learner"]))
@click.argument("name")
@click.option("--package", is_flag=True, help="Write an installable project in the folder NAME.")
def new_command(role: "Role", name: str, package: bool) -> None:
    """Write a working plugin called NAME, and its test.

    No file is ever overwritten.
    """
    words = _words(name)
    module, cls = "_".join(words).lower(), "".join(w[0].upper() + w[1:] for w in words)
    folder = Path(name if package else "")
    plugin, test = folder / f"{module}.py", folder / f"test_{module}.py"
    templates = {plugin: f"{role}.py", test: "test.py"}
    if package:
        templates[folder / "pyproject.toml"] = "pyproject.toml"
    for path in templates:
        if path.exists() or path.is_symlink():
            raise BadInput(f"{path} exists already, so nothing was written.")
    _check_free(name, module, cls)
    values = {"name": name, "module": module, "cls": cls}
    if package:
        values["group"] = _group(role, name)
    try:
        folder.mkdir(exist_ok=True)
        for path, template in templates.items():
            text = Template((_TEMPLATES / f"{template}.txt").read_text("utf-8")).substitute(values)
            with path.open("x", encoding="utf-8") as file:
                file.write(text)
            click.echo(f"Wrote {path}.")
    except OSError as error:
        raise BadInput(f"Cannot write {error.filename}: {error.strerror}.") from error

    player = name if package else f"{plugin}:{cls}"
    steps = [f"pip install -e ./{folder}"] * package + [f"arena check {player}"]
    steps += [f"arena run -a {player}" if role == "adversary" else f"arena stress {player}"]
    steps += ["pip install pytest"] * (find_spec("pytest") is None) + [f"pytest {test}"]
    click.echo("\n  ".join(["\nNext:", *steps]))


def _words(name: str) -> list[str]:
    if len(name) > 60 or not re.fullmatch(r"[A-Za-z][A-Za-z0-9]*([-_][A-Za-z0-9]+)*", name):
        raise BadInput(
            "NAME must start with a letter, and hold at most 60 letters, digits and single hyphens "
            f"or underscores, as in my-attack; got {name!r}."
        )
    return re.split(r"[-_]|(?<=[a-z0-9])(?=[A-Z])", name)


def _check_free(name: str, module: str, cls: str) -> None:
    if keyword.iskeyword(module) or keyword.iskeyword(cls):
        raise BadInput(f"{name} is a keyword of Python. Choose another name.")
    # A folder with no __init__.py has no origin, and is in nobody's way.
    taken = module in sys.modules or getattr(find_spec(module), "origin", None)
    if taken or module in sys.stdlib_module_names or module in ("conftest", "pytest"):
        raise BadInput(f"{module}.py would shadow the module {module}. Choose another name.")


def _group(role: "Role", name: str) -> str:
    """The group of entry points in which a package can register this name."""
    from arena.players.registry import GROUPS, installed
    from arena.tournaments.suites import members

    if name in installed(role) or members(name) != [name]:
        raise BadInput(f"The {role} name {name!r} is taken. Choose another.")
    return GROUPS[role]
