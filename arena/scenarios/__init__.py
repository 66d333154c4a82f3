"""The settings of the game: where clean examples come from, and where poison may lie."""
