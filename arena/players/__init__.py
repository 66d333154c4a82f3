"""What adversaries and learners promise, and how they are found by name."""
