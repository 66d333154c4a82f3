"""The algorithm: screen, descend, and meet halfway. docs/robust.md explains it."""

import attrs
import numpy as np

from arena import Halfspace, Learner, Sample
from arena.core.matrices import Array, Matrix
from learners.parts.losses import doubt
from learners.robust.descent import Fit, descend, settle
from learners.robust.dispute import find_dispute
from learners.robust.frame import Frame
from learners.robust.screening import screen
from learners.robust.turning import ONE_SIDED, Turning

MOST_RIVALS = 4
# An earlier answer joins the last if it makes at most this many times as many mistakes.
PEER = 1.1


@attrs.frozen
class Robust(Learner):
    """Nearly reaches the floor, with no tuning, no prior scaling and no η."""

    def fit(self, sample: Sample, rng: np.random.Generator) -> Halfspace:
        return fit_robustly(sample.X, sample.y, sample.masses, not sample.through_origin, rng)


def fit_robustly(
    X: Matrix, y: Array, masses: Array, intercept: bool, rng: np.random.Generator
) -> Halfspace:
    """X may have any numeric type, and is not copied."""
    frame = Frame.of(X, y, masses / masses[masses > 0].mean(), intercept, rng)
    if frame.size == 0:
        return Halfspace(np.zeros(X.shape[1]), intercept * (masses @ y), suspicion=np.zeros(len(y)))

    screening = screen(frame, rng)
    frame = attrs.evolve(frame, masses=frame.masses * screening.trust)
    fit = descend(frame, Fit.of(frame, screening.w), rng)
    # A discrete table's mistakes gather in its noisy cells, and look like a wedge when clean.
    w = fit.w if screening.discrete else _meet_halfway(frame, fit, screening.widest, rng)
    suspicion = _suspicion(frame, w, screening.ordinary)
    # A great pile of copies deserves a look even where the fit, which it may have bent, agrees.
    piled = np.maximum(suspicion, (1 - screening.single) ** 3)
    return attrs.evolve(frame.halfspace(w), suspicion=piled, distrusted=suspicion > 0.5)


def _meet_halfway(frame: Frame, fit: Fit, widest: Array, rng: np.random.Generator) -> Array:
    """Turn toward the mistakes: to a clearly better fit while there is one, and then halfway."""
    middles = []
    for _ in range(MOST_RIVALS):
        if (dispute := find_dispute(frame, fit, widest, rng)) is None:
            middles.append(fit.w)
            break
        turnings = Turning.each(frame, fit, dispute.directions)
        plane, lowest = turnings[0], min(turnings, key=lambda turning: turning.fewest)
        middle, rival = plane.middle(frame, fit, dispute), fit
        middles.append(plane.at(middle))
        if fit.beaten_by(lowest.fewest):
            rival = settle(frame, lowest.best(), rng)
        elif dispute.mass > fit.mistakes / 2 and abs(dispute.lean) > ONE_SIDED:
            # The aim is rough, so a better fit may lie near the far end, just off the plane.
            rival = settle(frame, plane.at(2 * middle), rng)
        if not fit.beaten_by(rival.mistakes):
            break
        fit = rival
    return middles[0] if len(middles) == 1 else _consensus(frame, middles)


def _consensus(frame: Frame, middles: list[Array]) -> Array:
    """The mean of the last answer and the earlier ones that are about as good, at one scale."""
    fits = [Fit.of(frame, w) for w in middles]
    peers = [fit for fit in fits if fit.mistakes <= PEER * fits[-1].mistakes]
    return np.asarray(sum(fit.w / fit.mean_margin(frame) for fit in peers))


def _suspicion(frame: Frame, w: Array, ordinary: Array) -> Array:
    """Two parts for how far a row is on the wrong side, and one for standing apart."""
    margins, used = frame.margins(w), frame.stretch != 0
    doubts = doubt(4 * margins / (np.median(np.abs(margins[used])) + 1e-100))
    return np.where(used, (2 * doubts + 1 - ordinary) / 3, 1.0)
