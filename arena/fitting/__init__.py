"""Training the robust learner on a table that may be poisoned, and keeping the model."""
