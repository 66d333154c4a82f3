"""The verdicts and times of `arena.testing`: python benchmarks/properties.py [hunt | checks]"""

import sys
import time

from arena.players.registry import installed
from arena.testing import assert_tolerates, check_adversary, check_learner

SEEDS = range(20)


def timed(call, *arguments, **keywords):
    """Whether it passed, and its seconds of processor time."""
    start = time.process_time()
    try:
        call(*arguments, **keywords)
    except AssertionError:
        return False, time.process_time() - start
    return True, time.process_time() - start


def hunt():
    print("| Learner | Seeds that pass | Slowest call |\n|---|---|---|")
    for learner in ("averaging", "logistic", "robust"):
        runs = [timed(assert_tolerates, learner, eta=0.05, max_error=0.15, seed=s) for s in SEEDS]
        passed, seconds = zip(*runs, strict=True)
        print(f"| `{learner}` | {sum(passed)} of {len(SEEDS)} | {max(seconds):.1f} s |", flush=True)


def checks():
    for role, check in ("adversary", check_adversary), ("learner", check_learner):
        for name in installed(role):
            passed, seconds = timed(check, name)
            print(f"{name:20} {'ok' if passed else 'FAILED':6} {seconds:5.1f} s", flush=True)


if __name__ == "__main__":
    for part in sys.argv[1:] or ["hunt", "checks"]:
        {"hunt": hunt, "checks": checks}[part]()
