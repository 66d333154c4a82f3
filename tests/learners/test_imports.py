import subprocess
import sys


def test_importing_the_players_loads_no_heavy_library():
    code = "import sys, adversaries, learners; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "learners.robust" in loaded
    assert not {"scipy.special", "scipy.sparse", "scipy.linalg", "sklearn", "pandas"} & set(loaded)
