"""The one list of forecasters. Free of heavy imports: each is loaded when it is first used."""

from collections.abc import Mapping
from dataclasses import dataclass, field

AUTO, DEFAULT, BASELINE = "auto", "blend", "effects"


@dataclass(frozen=True)
class Method:
    title: str
    # A class in this package: a `Forecaster` made from a seed, which is given ranges and risks, or
    # a `Replay` made from a timeline and a seed, which brings its own.
    path: str
    options: Mapping[str, object] = field(default_factory=dict)
    may_serve: bool = True  # False for one that `backtest` shows only for comparison
    reads_coursework: bool = False  # as inputs of its own


METHODS = {
    DEFAULT: Method("Blend", "blend.model:BlendReplay"),
    BASELINE: Method("Student + course effects", "baselines:Effects"),
    "own-mean": Method("Student's own mean", "baselines:OwnMean", may_serve=False),
    "spca": Method("SPCA", "spca.model:Spca", reads_coursework=True),
    "spca-no-courses": Method(
        "SPCA without course inputs",
        "spca.model:Spca",
        {"use_courses": False},
        may_serve=False,
        reads_coursework=True,
    ),
    "kmeans-bp": Method("Network with K-means", "kmeans_bp:KMeansBp"),
    "bp": Method("Network without K-means", "kmeans_bp:KMeansBp", {"cluster": False}, False),
}
TITLES = {AUTO: "Default (auto)"} | {name: method.title for name, method in METHODS.items()}
SERVABLE = (AUTO, *(name for name, method in METHODS.items() if method.may_serve))
