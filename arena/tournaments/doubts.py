"""Why a stress test's figure may mean little, and why its gate may not be passed."""

from collections.abc import Iterator, Sequence
from statistics import fmean

from arena.records.record import Record
from arena.records.results import Results
from arena.records.summary import FLOOR_TEST_LEVEL, Estimate, Standing, why_untested

FLOOR_SEEDS = 20
# Shares of the error that are worth a user's attention.
LATE_GAIN, SHORTFALL = 0.03, 0.1


def doubts(trials: Results, games: Results, twins: Standing | None) -> Iterator[str]:
    """`trials` chose the attack, `games` measured it, and `twins` test the learner on the floor."""
    if twins is not None and twins.below_floor:
        yield (
            f"the error is significantly below the floor (one-sided sign test on {FLOOR_SEEDS} "
            f"more games against twin, p <= {FLOOR_TEST_LEVEL}). No learner can do that unless it "
            "has been told the target."
        )
    if failures := trials.failures + games.failures:
        yield (
            f"the learner failed in {len(failures)} of {len(trials) + len(games)} games, and those "
            f"on fresh seeds count as error 1. Under {failures[0].adversary}: {failures[0].message}"
        )
    elif untested := why_untested(games.records):
        yield f"{untested}."
    else:
        yield from _of_the_search(trials, games)


def objections(
    played: Sequence[Record], games: Results, error: Estimate, bound: float | None
) -> Iterator[str]:
    """Why the test is not passed. Of all that were `played`, `games` measured the `error`."""
    if failed := sum(game.lost for game in played):
        yield f"The learner failed in {failed} of {len(played)} games."
    if bound is None:
        return
    if error.mean > bound:
        clean = fmean(game.clean_error or 0 for game in games) > bound
        yield f"The error, {error.mean:.2%}, is above {bound:.2%}." + (
            " So is the error with no attack." * clean
        )
    elif failed:
        return
    elif untested := why_untested(games.records):
        yield f"Nothing was shown: {untested}."
    elif error.may_exceed(bound):
        yield (
            f"The error, {error.mean:.2%}, is too close to {bound:.2%} for {error.seeds} seeds to "
            "show that it is lower. Give more seeds, or a looser bound."
        )


def _of_the_search(trials: Results, games: Results) -> Iterator[str]:
    searched = [(game.error, game.search) for game in games if game.search and game.error]
    if not any(game.search for game in trials):
        yield "no attack adapted to the learner, and fixed attacks flatter it. Add auto."
    elif not any(game.search for game in games):
        yield "a fixed attack beat the search, so a variant of it may well do worse harm."
    if len(searched) < 2:
        return
    error = fmean(error for error, _ in searched)
    if (gain := fmean(search["late_gain"] for _, search in searched)) > LATE_GAIN * error:
        fits = max(search["fits"] for _, search in searched)
        yield (
            f"the search was still improving as its fits ran out: their last quarter added "
            f"{gain:.2%}. Try the adversary auto(fits={4 * fits})."
        )
    shortfall = Estimate.of([search["rehearsed"] - error for error, search in searched])
    if shortfall.mean - (shortfall.margin or 0) > SHORTFALL * error:
        yield (
            f"the search expected {shortfall.mean:.2%} more than it got. The learner is "
            "randomised, or its errors on the training rows are a poor guide."
        )
