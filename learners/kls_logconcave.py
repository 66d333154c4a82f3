"""A_mlc of Klivans, Long and Servedio, "Learning Halfspaces with Malicious Noise" (JMLR 2009)."""

import attrs

from learners.kls_boosting import KLSBoosting


@attrs.frozen
class KLSLogConcave(KLSBoosting):
    """A_mlc: smooth boosting of a mean that is filtered on the booster's weights.

    With `constants="paper"` the steps are so short that the cap on rounds is always hit.
    """

    spectral = True
