import time

import arena


@arena.learner
def brittle(sample, rng):
    if abs(sample.X).max() > 8:
        raise ValueError("a row is too long")
    return arena.Halfspace(sample.y @ sample.X)


@arena.learner
def stuck(sample, rng):
    if abs(sample.X).max() > 8:
        time.sleep(60)
    return arena.Halfspace(sample.y @ sample.X)


@arena.adversary
def greedy(view, rng):
    return view.inject(view.sample.X, -view.sample.y)
