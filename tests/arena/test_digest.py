import os
import subprocess
import sys
from decimal import Decimal
from types import SimpleNamespace

import numpy as np
import pandas as pd
from scipy import sparse

from arena import Domain, Scenario

X, Y = np.arange(8.0).reshape(4, 2), [0, 1, 0, 1]


def digest(X=X, y=Y, **settings):
    return Scenario.from_data(X, y, **settings).source.digest


def frame(first, second, dtype=object):
    return pd.DataFrame({"a": X[:, 0], "b": pd.Series([first, second] * 2, dtype=dtype)})


def tables():
    """No two of these are the same to every player."""
    cells = [1, "1", 1.0, True, b"1", Decimal(1), None, np.nan, "nan", "None", (1,), [1], [[1]]]
    cells += [set("abcdef"), frozenset("abcdef"), {"k": set("abc")}, SimpleNamespace(k=1)]
    cells += [np.eye(1, 2000, k)[0] for k in (900, 901)] + [np.array([1 + e]) for e in (0, 1e-12)]
    frames = [frame(cell, "x") for cell in cells]
    frames += [frame(cell, "x", "str") for cell in (None, "nan", "")]
    frames += [frame(cell, 1, kind) for cell in (0, None) for kind in ("Int64", "boolean", float)]
    frames += [frame(0, 1, kind) for kind in ("int8", "M8[s]", "M8[ms]", "datetime64[s, UTC]")]
    orders = [("pq", False), ("qp", False), ("pqr", False), ("pq", True)]
    frames += [frame("p", "q", pd.CategoricalDtype(list(c), ordered)) for c, ordered in orders]
    plain = pd.DataFrame(X)
    frames += [plain, plain[[1, 0]], plain.rename(columns=str), plain.set_axis([1, 0], axis=1)]
    gappy = np.where(X == 3, np.nan, X)
    for table in *frames, X, X[::-1], X + 1e-9, sparse.csr_array(X), gappy, pd.DataFrame(gappy):
        yield {"X": table}
    for y in [1, 0, 1, 0], ["0", "1"] * 2, [False, True] * 2:
        yield {"y": y}
    for test in 0.4, (X, Y), (X, Y[::-1]), (X[::-1], Y), (X[:2], Y[:2]):
        yield {"test": test}
    for cell in 1, "1":
        yield {"X": frame("p", "q"), "test": (frame(cell, "q"), Y)}
    for lock in [0], [1], [0, 1]:
        yield {"lock": lock}
    domains = [{}, {"low": 0}, {"high": 0}, {"radius": 9}, {"whole": True}, {"locked": True}]
    domains += [{"low": [0, 1], "high": 2}, {"low": 0, "high": [1, 2]}]
    domains += [{"groups": [[0, 1]]}, {"groups": [[0], [1]]}]
    for fields in domains:
        yield {"domain": Domain(**fields)}


def test_every_change_to_a_table_changes_its_digest():
    seen = {}
    for table in tables():
        assert seen.setdefault(digest(**table), table) is table


def test_another_process_finds_the_same_digests():
    code = f"import runpy; t = runpy.run_path({__file__!r})\n"
    code += "for table in t['tables'](): print(t['digest'](**table))"
    seed = {"PYTHONHASHSEED": "2" if os.environ.get("PYTHONHASHSEED") == "1" else "1"}
    found = subprocess.check_output([sys.executable, "-c", code], env=os.environ | seed, text=True)
    assert found.split() == [digest(**table) for table in tables()]


def test_what_no_player_sees_leaves_the_digest_alone():
    # Every matrix reaches the players as float64.
    assert digest() == digest(X.astype("int8")) == digest(np.asfortranarray(X), np.array(Y))
    assert digest(frame("p", "q")) == digest(frame("p", "q").set_axis([9, 8, 7, 6]))


def test_the_digest_is_the_same_under_every_pandas():
    assert (
        digest(frame(-0.0, -np.nan, float))
        == digest(frame(0.0, np.nan, float))
        == "27808404234e42f5"
    )
