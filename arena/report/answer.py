"""The report's sentences. Each must be true of whatever games there are."""

from collections.abc import Iterator

import attrs

from arena.core.errors import listing
from arena.core.text import counted
from arena.records.summary import FLOOR_TEST_LEVEL, Summary
from arena.report.outline import Outline


def percent(share: float) -> str:
    return f"{share:.1%}"


@attrs.frozen
class Harm:
    """One attack's mean on one learner."""

    learner: str
    attack: str
    error: float
    clean: float


def greatest_harm(summary: Summary) -> Harm | None:
    """The error of 1 for a failed game is a penalty, and no measure of an attack."""
    harms = []
    for s in summary.standings:
        spoilt = {game.adversary for game in s.failures.kinds}
        harms += [
            Harm(s.learner, attack, estimate.mean, s.clean.mean)
            for attack, estimate in s.attacks.items()
            if estimate and s.clean and attack not in spoilt
        ]
    return max(harms, key=lambda harm: harm.error, default=None)


def lead(outline: Outline) -> list[str]:
    """How bad it gets, and which learner to use."""
    if not outline.summaries:
        return ["No game has been recorded, so there is no answer yet."]
    harms = [(harm, s) for s in outline.summaries if (harm := greatest_harm(s))]
    if not harms:
        return ["There is no answer: every attack on every learner failed or was inapplicable."]
    harm, summary = max(harms, key=lambda pair: (pair[0].error, pair[1].eta))
    where = _where(outline, summary)
    damage = (
        f"{where}, the worst attack found, {harm.attack}, takes the error of {harm.learner} from "
        f"{percent(harm.clean)} to {percent(harm.error)}."
    )
    advice = _advice(outline.leading)
    if outline.leading is not summary:
        advice = f"{_where(outline, outline.leading)}, {advice[0].lower()}{advice[1:]}"
    return [damage, advice]


def _where(outline: Outline, summary: Summary) -> str:
    return f"{'At' if len(outline.families) == 1 else 'On'} {outline.short_name(summary)}"


def _advice(summary: Summary) -> str:
    if not summary.ranked:
        first = summary.standings[0]
        return f"No learner can be ranked ({first.learner}: {first.unranked})."
    best, *others = summary.ranked
    assert best.worst is not None
    name, worst = best.learner, percent(best.worst.mean)
    if best.failures:
        failed = f"failed in {len(best.failures):,} of {counted(len(best.games), 'game')}"
        return f"No learner is recommended: {name} {'ranks first, but ' * bool(others)}{failed}."
    if not others:
        if len(summary.standings) > 1:
            return f"Only {name} can be ranked, with a worst case of {worst}."
        return "No other learner was played, so this run cannot say which to use."
    if best.worst.mean >= (summary.constant.mean if summary.constant else 0.5):
        guess = "always answering with the commoner class" if summary.constant else "a coin toss"
        return f"No learner holds up: the best, {name}, errs {worst}, no better than {guess}."
    field = f"the {len(summary.ranked)} {'ranked ' * (len(others) + 1 < len(summary.standings))}"
    if best.worst.margin is not None and (tied := _tied(summary)):
        rivals = tied[0] if len(tied) == 1 else f"{len(tied)} others"
        return (
            f"Use {name}: its worst case, {worst}, is the lowest of {field}learners, though "
            f"this run cannot tell it from {rivals}."
        )
    if best.worst.margin is None:
        return f"On one seed, {name} ranks first of {field}learners, with a worst case of {worst}."
    return f"Use {name}: its worst case, {worst}, is the lowest of {field}learners."


def _tied(summary: Summary) -> list[str]:
    """The learners whose intervals reach that of the first."""
    ends = [(s.learner, s.worst.mean, s.worst.margin or 0) for s in summary.standings if s.worst]
    return [name for name, mean, margin in ends[1:] if mean - margin <= ends[0][1] + ends[0][2]]


def _comparison(outline: Outline) -> Iterator[str]:
    if len(outline.leading.ranked) < 2:
        return
    name, total = outline.leading.ranked[0].learner, len(outline.summaries)
    if tied := _tied(outline.leading):
        yield f"The order of {listing([name, *tied], 5)} may be chance: more seeds would tell."
    if total > 1:
        wins = sum(len(s.ranked) > 1 and s.ranked[0].learner == name for s in outline.summaries)
        share = f"{wins:,}" if wins < total else "each"
        yield f"{name} ranks first in {share} of the {total:,} scenarios."


def cautions(outline: Outline) -> Iterator[str]:
    """What a reader must know before quoting the answer."""
    if outline.results.outdated:
        yield outline.results.outdated
    if not outline.summaries:
        return
    yield from _comparison(outline)
    if outline.uneven:
        yield "The learners played different seeds, so their figures rest on different games."
    if outline.leading.weak_attacks:
        yield outline.leading.weak_attacks
    standings = [s for summary in outline.summaries for s in summary.standings]
    games = outline.games
    if failed := len(games.where_kind(lambda kind: kind.faulty)):
        yield (
            f"{failed:,} of {counted(len(games), 'game')} failed. A learner's failure counts as "
            "100% error, and an attack's failure leaves the learner unranked."
        )
    if told := dict.fromkeys(s.learner for s in standings if s.below_floor):
        yield (
            f"Significantly below the floor under twin (one-sided sign test, p ≤ "
            f"{FLOOR_TEST_LEVEL}): {listing(told, 3)}. No learner can do that unless it has been "
            "told the target."
        )
    if not (finished := games.where_kind(lambda kind: kind.status == "ok")):
        return
    if not any(finished.column("corrupted")):
        yield "No row was corrupted in any game, so these are clean errors."
    elif not any(kind.search for kind in finished.kinds):
        yield (
            "No attack here searched for a learner's weak points, as auto does. Fixed attacks "
            "flatter a defence, so the true worst cases may be far higher."
        )
    else:
        yield "Each worst case is a lower bound: an attack that was not tried may do more harm."


def intervals(summary: Summary) -> str:
    """What the figures vary over."""
    seeds = sorted({s.worst.seeds for s in summary.standings if s.worst})
    if not seeds or seeds[-1] == 1:
        return "One seed gives no interval, and small differences may be chance."
    count = f"{seeds[0]:,} to {seeds[-1]:,}" if len(seeds) > 1 else f"{seeds[0]:,}"
    match summary.recipe["distribution"]:
        case {"table": _, "split": False}:
            over = "draws of the poison in one training table, scored on one test set"
        case {"table": _}:
            over = "splits of one table"
        case _:
            return f"Intervals are 95% t-intervals over {count} independent samples."
    return f"Intervals are 95% t-intervals over {count} {over}; fresh data would vary more."
