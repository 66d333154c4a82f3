"""Users' files: one reader for each format, and the writer of poisoned tables."""
