"""The built-in learners: one algorithm a file, built from the parts in `learners.parts`."""

from learners.averaging import Averaging
from learners.kls_uniform import KLSUniform
from learners.logistic import Logistic
from learners.perceptron import Perceptron
from learners.svm import SVM

__all__ = ["SVM", "Averaging", "KLSUniform", "Logistic", "Perceptron"]
