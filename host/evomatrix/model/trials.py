"""The designs that `fit` weighed, which a model keeps so that they can be plotted."""

from dataclasses import dataclass

from evomatrix.model.lineage import Count, Figure


@dataclass(frozen=True)
class Trial:
    design: str  #: in words, such as "12 sparse features, 40 rows, 25 leaves"
    accuracy: Figure  #: on training rows that were held out, from 0 to 1
    cycles: Figure  #: the mean for one prediction
    flash: Count
    measured: bool  #: whether cycles and flash are the compiled code's, and not estimates
    chosen: bool
