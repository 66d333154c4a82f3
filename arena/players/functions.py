"""Plain functions as players."""

import inspect
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, ClassVar, Self, overload

import attrs

from arena.core.errors import BadInput
from arena.players.contracts import Adversary, Learner

Function = Callable[..., Any]
OF_INSTANCE = ".__class__"
DECLARATION = type(attrs.field())


class FunctionPlayer:
    """What the decorators make. Call it with keywords for a copy with other parameters."""

    __slots__ = ()
    function: ClassVar[Function]

    def __call__(self, *given: Any, **changes: Any) -> Self:
        if given:
            name = type(self).__name__
            raise TypeError(f"{name} is a player and takes keywords. See {name}.function.")
        return attrs.evolve(self, **changes)  # type: ignore[misc]

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(f'{k}={v!r}' for k, v in self._keywords())})"

    def _keywords(self) -> list[tuple[str, Any]]:
        return list(attrs.asdict(self, recurse=False).items())  # type: ignore[arg-type]

    def _run(self, given: Any, rng: Any) -> Any:
        return self.function(given, rng, **dict(self._keywords()))


class FunctionAdversary(FunctionPlayer, Adversary):
    def attack(self, view: Any, rng: Any) -> Any:
        return self._run(view, rng)


class FunctionLearner(FunctionPlayer, Learner):
    def fit(self, sample: Any, rng: Any) -> Any:
        return self._run(sample, rng)


@overload
def adversary(function: Function, /) -> FunctionAdversary: ...
@overload
def adversary(*, noise_models: Sequence[str]) -> Callable[[Function], FunctionAdversary]: ...
def adversary(
    function: Function | None = None, /, *, noise_models: Sequence[str] | None = None
) -> Any:
    """Make an adversary of `function(view, rng, ...)`. Further arguments are its parameters.

    Each needs a default, which may be a `parameter`. `noise_models` is as on `Adversary`.
    """
    if function is None:
        return partial(adversary, noise_models=noise_models)
    return _player(function, FunctionAdversary, "view", noise_models=noise_models)


def learner(function: Function, /) -> FunctionLearner:
    """Make a learner of `function(sample, rng, ...)`. Further arguments are its parameters."""
    player: FunctionLearner = _player(function, FunctionLearner, "sample")
    return player


def own_name(cls: type) -> str:
    """The name under which a class, or the function behind it, stands in its module."""
    return cls.__qualname__.removesuffix(OF_INSTANCE)


def _player(function: Function, base: type, first: str, **body: Any) -> Any:
    if not inspect.isfunction(function):
        raise BadInput(f"This decorator is for a function; got {function!r}.")
    name, parameters = function.__name__, list(inspect.signature(function).parameters.values())
    leading = [p for p in parameters[:2] if p.kind <= p.POSITIONAL_OR_KEYWORD]
    if len(leading) < 2 or any(p.default is p.empty for p in parameters[2:]):
        raise BadInput(f"{name} must take ({first}, rng), and then only arguments with defaults.")
    body |= {"function": staticmethod(function), "__doc__": function.__doc__}
    fields = {
        p.name: p.default if type(p.default) is DECLARATION else attrs.field(default=p.default)
        for p in parameters[2:]
    }
    for taken in fields.keys() & {*dir(base), *body}:
        raise BadInput(f"{name} cannot have a parameter called {taken}: a player has that already.")
    cls = attrs.make_class(name.strip("<>"), fields, (base,), body, frozen=True, repr=False)
    # The function's name goes to the instance, so pickle and records reach the class through it.
    cls.__module__, cls.__qualname__ = function.__module__, function.__qualname__ + OF_INSTANCE
    return cls()
