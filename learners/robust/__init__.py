"""The learner `robust`. method.py holds the algorithm, and each other file one of its steps."""

from learners.robust.method import Robust

__all__ = ["Robust"]
