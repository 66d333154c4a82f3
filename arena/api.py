"""The public names, each of which is reached as `arena.NAME`."""

from arena.core.errors import BadInput, Inapplicable, RuleViolation, TableWarning
from arena.core.halfspace import Classifier, Halfspace
from arena.core.sample import Sample
from arena.engine.game import Game, play
from arena.engine.oracle import Oracle
from arena.engine.referee import Move
from arena.engine.view import View
from arena.fitting.fit import Fit, fit
from arena.fitting.model import Model
from arena.players.contracts import Adversary, Learner, OracleHandle, parameter
from arena.players.functions import adversary, learner
from arena.records.record import Record
from arena.records.results import Results
from arena.scenarios.distributions import Distribution
from arena.scenarios.domain import Domain
from arena.scenarios.scenario import Scenario
from arena.tournaments.replay import replay
from arena.tournaments.runner import tournament
from arena.tournaments.stress import AttackFailed, Stress, stress
from arena.tournaments.tolerance import tolerated_rate

__all__ = [
    "Adversary",
    "AttackFailed",
    "BadInput",
    "Classifier",
    "Distribution",
    "Domain",
    "Fit",
    "Game",
    "Halfspace",
    "Inapplicable",
    "Learner",
    "Model",
    "Move",
    "Oracle",
    "OracleHandle",
    "Record",
    "Results",
    "RuleViolation",
    "Sample",
    "Scenario",
    "Stress",
    "TableWarning",
    "View",
    "adversary",
    "fit",
    "learner",
    "parameter",
    "play",
    "replay",
    "stress",
    "tolerated_rate",
    "tournament",
]
