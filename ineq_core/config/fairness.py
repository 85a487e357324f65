"""The `fairness` section of the project file."""

from typing import Annotated

from pydantic import AfterValidator, Field

from ineq_core.config.section import Section
from ineq_core.errors import InputError, suggestion

MAX_GROUPS = 100
CROSS = " × "

Gap = Annotated[float, Field(ge=0)]
GroupCount = Annotated[int, Field(ge=2, le=MAX_GROUPS)]
Edges = Annotated[
    list[float],
    Field(min_length=1, max_length=MAX_GROUPS - 1),
    AfterValidator(lambda edges: sorted(set(edges))),
]
Crossing = Annotated[list[str], Field(min_length=2, max_length=3)]


class AttributeSettings(Section):
    min_gap: Gap = 0.05
    """How far from the others a group must be: points of a rate, or a share of the mean."""
    max_groups: GroupCount = 20
    bands: GroupCount | Edges = 5
    """How many bands of equal size a numeric attribute gets, or the values at which they begin."""


class FairnessSettings(AttributeSettings):
    crossed: list[Crossing] = []
    attributes: dict[str, AttributeSettings] = {}
    """What differs for one attribute, or for a crossing such as `country × gender`."""

    def of(self, attribute: str) -> AttributeSettings:
        own = self.attributes.get(attribute, AttributeSettings())
        return self.model_copy(update=own.model_dump(exclude_unset=True))

    def audited(self, attributes: list[str]) -> dict[str, list[str]]:
        """Each attribute and each crossing by its title, with the attributes that it is made of."""
        parts = {name: [name] for name in attributes}
        return parts | {CROSS.join(c): c for c in self.crossed if set(c) <= set(attributes)}

    def check(self, of_each_kind: list[list[str]]) -> None:
        """Against the attributes of each unit type."""
        attributes = [name for each in of_each_kind for name in each]
        titles = [title for each in of_each_kind for title in self.audited(each)]
        mentioned = [("crossed", name, attributes) for each in self.crossed for name in each]
        mentioned += [("crossed", CROSS.join(each), titles) for each in self.crossed]
        mentioned += [("attributes", name, titles) for name in self.attributes]
        for key, name, known in mentioned:
            if name not in known:
                raise InputError(
                    f"fairness.{key} names '{name}', which is not among the attributes. "
                    + suggestion(name, known)
                )
