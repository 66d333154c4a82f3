"""Adversaries poison the training data of linear classifiers, and learners try to survive."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from arena import testing as testing
    from arena.api import *  # noqa: F403
else:
    # The public names load on first use, so that `arena --help` does not wait for numpy.

    def __getattr__(name):
        if name == "testing":
            return import_module("arena.testing")
        api = import_module("arena.api")
        if name != "__all__" and name not in api.__all__:
            raise AttributeError(f"module 'arena' has no attribute {name!r}")
        return globals().setdefault(name, getattr(api, name))

    def __dir__():
        return __getattr__("__all__")
