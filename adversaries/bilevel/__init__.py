"""What the optimising attacks share: a convex stand-in for the learner, and ascent on it."""
