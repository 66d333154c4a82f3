"""A_alc of Klivans, Long and Servedio, "Learning Halfspaces with Malicious Noise" (JMLR 2009)."""

import attrs

from learners.kls_boosting import KLSBoosting


@attrs.frozen
class KLSLabel(KLSBoosting):
    """A_alc, for label noise: smooth boosting of the mean of the rows that are not too long.

    With `constants="paper"` the steps are so short that the cap on rounds is always hit.
    """

    spectral = False
