"""The learner `robust`. method.py holds the algorithm, and the other files its parts."""

from learners.robust.method import Robust

__all__ = ["Robust"]
