"""Many games: who meets whom, what they share, and what has been played already."""
