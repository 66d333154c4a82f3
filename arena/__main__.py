import sys

if not sys.flags.safe_path:
    # `python -m` put the working folder there, where any library's import could run a stray file.
    del sys.path[0]

from arena.cli import main

main(prog_name="arena")
