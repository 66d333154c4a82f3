"""What the benchmarks share."""

import statistics
import time


def seconds(work, repeats=7, patience=3.0, clock=time.perf_counter):
    """The median time of a call, after one to warm up. Slow work is repeated less often."""
    work()
    times = []
    while len(times) < repeats and (len(times) < 3 or sum(times) < patience):
        start = clock()
        work()
        times.append(clock() - start)
    return statistics.median(times)


def print_table(head, rows):
    """Markdown, to be pasted into the docs."""
    print("\n| " + " | ".join(head) + " |\n" + "|---" * len(head) + "|")
    for row in rows:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
