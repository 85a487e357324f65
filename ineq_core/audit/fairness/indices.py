"""The indices: what each is made of, and how to say it."""

from typing import NamedTuple

COVERAGE, INTENSITY, FREQUENCY = FAMILIES = ["coverage", "intensity", "frequency"]


class Index(NamedTuple):
    """A weighted sum of measures' means in each group, and its deviation over the groups."""

    name: str
    summary: str
    family: str
    terms: dict[str, float]
    phrase: str
    """Says a group's value and that of the others."""
    offset: float = 0.0
    is_error: bool = False
    has_own_summary: bool = True

    @property
    def relative(self) -> bool:
        """Whether it is divided by the overall mean."""
        return self.family != COVERAGE


INDICES = [
    Index(
        "CEOA",
        "CEOD",
        COVERAGE,
        {"positives": 1},
        "of those who should get an offer, {} got one, against {}",
    ),
    # 1 - CEOA, so it shares that summary.
    Index(
        "FNR",
        "CEOD",
        COVERAGE,
        {"positives": -1},
        "of those who should get an offer, {} got none, against {}",
        offset=1,
        is_error=True,
        has_own_summary=False,
    ),
    Index(
        "FPR",
        "FPRD",
        COVERAGE,
        {"negatives": 1},
        "of those who should not get an offer, {} got one, against {}",
        is_error=True,
    ),
    Index(
        "CDMA",
        "CDMD",
        COVERAGE,
        {"positives": -0.5, "negatives": 0.5},
        "the mean of its two error rates is {}, against {}",
        offset=0.5,
        is_error=True,
    ),
    Index(
        "EDPA",
        "EDPD_raw",
        INTENSITY,
        {"amount": 1},
        "its recipients got {} per offer on average, against {}",
    ),
    Index(
        "FDPA",
        "FDPD_raw",
        FREQUENCY,
        {"frequency": 1},
        "its units got {} offers on average, against {}",
    ),
]


class Shape(NamedTuple):
    """A divergence between the groups' distributions of one measure."""

    summary: str
    family: str
    measure: str
    phrase: str


SHAPES = [
    Shape(
        "DPJS_intensity", INTENSITY, "amount", "{} of its recipients got {} per offer, against {}"
    ),
    Shape("DPJS_frequency", FREQUENCY, "frequency", "{} of its units got {} offers, against {}"),
]

DEFINITIONS: list[Index | Shape] = [*INDICES, *SHAPES]

RANKS = {"EDPD_raw": "EDPD", "FDPD_raw": "FDPD"}
"""The summaries that are also rescaled from 0 to 1 across the attributes."""

TITLES = {
    "CEOA": "Reached, of those who should get an offer",
    "FNR": "Missed, of those who should get an offer",
    "CEOD": "Spread in reaching those who should get an offer",
    "FPR": "Given an offer, of those who should not get one",
    "FPRD": "Spread in offers to those who should not get one",
    "CDMA": "Mean of the two error rates",
    "CDMD": "Spread in the mean error rate",
    "EDPA": "Size of offers, relative to everyone's",
    "EDPD_raw": "Spread in the size of offers",
    "EDPD": "Rank of that spread among the attributes",
    "DPJS_intensity": "Divergence in the sizes of offers",
    "FDPA": "Number of offers, relative to everyone's",
    "FDPD_raw": "Spread in the number of offers",
    "FDPD": "Rank of that spread among the attributes",
    "DPJS_frequency": "Divergence in the numbers of offers",
}
"""Every index in plain words, in the order of the view."""

EMPTY = {
    "positives": "Nobody in this group has the label 1.",
    "negatives": "Nobody in this group has the label 0.",
    "amount": "Nobody in this group got an offer with an amount.",
    "frequency": "This group has no units with a count in this arm.",
}
"""Why a group has no value for a measure."""
