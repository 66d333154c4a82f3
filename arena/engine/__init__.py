"""One game: nature draws, the adversary moves, the referee checks, the learner answers."""
