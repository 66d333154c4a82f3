"""The built-in learners: one algorithm a file, built from `learners.filters` and `.parts`."""

from typing import TYPE_CHECKING

from learners.abl import ABL
from learners.averaging import Averaging
from learners.boosted import Boosted
from learners.dks import DKS
from learners.dunagan_vempala import DunaganVempala
from learners.filtered import Filtered
from learners.hr_pca import HRPCA
from learners.kearns_li import KearnsLi
from learners.kkms_l1 import KKMSL1
from learners.kkms_pairs import KKMSPairs
from learners.kls_label import KLSLabel
from learners.kls_logconcave import KLSLogConcave
from learners.kls_uniform import KLSUniform
from learners.logistic import Logistic
from learners.perceptron import Perceptron
from learners.robust import Robust
from learners.sever import Sever
from learners.smooth_boost import SmoothBoost
from learners.svm import SVM
from learners.trimmed import Trimmed

if TYPE_CHECKING:
    from learners.robust.estimator import RobustLinearClassifier

__all__ = [
    "ABL",
    "DKS",
    "HRPCA",
    "KKMSL1",
    "SVM",
    "Averaging",
    "Boosted",
    "DunaganVempala",
    "Filtered",
    "KKMSPairs",
    "KLSLabel",
    "KLSLogConcave",
    "KLSUniform",
    "KearnsLi",
    "Logistic",
    "Perceptron",
    "Robust",
    "RobustLinearClassifier",
    "Sever",
    "SmoothBoost",
    "Trimmed",
]


def __getattr__(name: str) -> type:
    # Importing scikit-learn takes a second, which a game among built-in players need not pay.
    if name == "RobustLinearClassifier":
        from learners.robust.estimator import RobustLinearClassifier

        return RobustLinearClassifier
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
