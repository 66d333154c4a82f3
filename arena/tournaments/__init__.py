"""Many games: running them, recording them and summing them up."""
