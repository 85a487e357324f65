"""Lays experiments out in the bits of words, so that `bit_or` can fold their log.

An experiment's field holds an arm, a segment and a phase. Each binary digit of the arm and the
segment takes two bits, 01 or 10. Assignments that agree leave the code unchanged; ones that
disagree leave some pair at 11. A phase is a run of ones, longer for earlier phases, so that
`bit_or` keeps the first.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from ineq_core.audit.strata import Design, Slot

# Past this many ramps a run of ones is too wide, and the phase is written like an arm.
MAX_RUN = 16
# A pack's table of cells should stay in the processor's cache.
MAX_CELLS = 1024


class Place(NamedTuple):
    stratum: int
    arm: int
    moved: bool = False


CROSSOVER = Place(-1, -1)


@dataclass(frozen=True)
class Field:
    experiment_no: int
    design: Design
    word: int = 0
    shift: int = 0

    @cached_property
    def _segments(self) -> dict[str, int]:
        names = sorted({stratum.segment for stratum in self.design.strata})
        return {name: number for number, name in enumerate(names)}

    @cached_property
    def _run(self) -> int:
        ramps = len(self.design.experiment.ramps)
        return ramps if ramps <= MAX_RUN else 0

    @cached_property
    def _arm_digits(self) -> int:
        return (len(self.design.experiment.variants) - 1).bit_length()

    @cached_property
    def _digits(self) -> int:
        phases = 1 if self._run else len(self.design.experiment.ramps) + 1
        return self._arm_digits + (len(self._segments) * phases - 1).bit_length()

    @cached_property
    def width(self) -> int:
        return 2 * self._digits + self._run + 2 * bool(self.ordered_rails)

    @property
    def mask(self) -> int:
        return (2**self.width - 1) << self.shift

    @property
    def rails(self) -> int:
        """The lower bit of each pair."""
        return (4**self._digits - 1) // 3 << self.shift

    @cached_property
    def ordered_rails(self) -> int:
        """The pairs whose disagreement only the order of the assignments can settle.

        With no ramp, two arms make a crossover whichever came first.
        """
        unordered = 0 if self.design.experiment.ramps else self._arm_digits
        return self.rails & -1 << self.shift + 2 * unordered

    @property
    def moved(self) -> int:
        return 1 << self.shift + self.width - 2

    @property
    def crossover(self) -> int:
        return 1 << self.shift + self.width - 1

    def bits(self, slot: Slot) -> int:
        phase, segment = slot.label.phase, self.design.strata[slot.stratum].segment
        number = (0 if self._run else phase) * len(self._segments) + self._segments[segment]
        number = number << self._arm_digits | slot.arm
        pairs = sum((1 + (number >> digit & 1)) << 2 * digit for digit in range(self._digits))
        run = 2 ** (self._run - phase) - 1 if self._run else 0
        return (pairs | run << 2 * self._digits) << self.shift

    @cached_property
    def places(self) -> dict[int, Place]:
        """What each value of the field means. Others are disagreements."""
        places = {self.bits(slot): Place(slot.stratum, slot.arm) for slot in self.design.slots}
        if self.ordered_rails:
            places |= {bits | self.moved: Place(*place[:2], True) for bits, place in places.items()}
            places[self.crossover] = CROSSOVER
        return places

    def place(self, bits: int) -> Place | None:
        """None for a unit that has a further row, which settles its place."""
        return None if bits & bits >> 1 & self.ordered_rails else self.places.get(bits, CROSSOVER)


def lay_out(designs: dict[int, Design], word_bits: int) -> dict[int, Field]:
    """A field for each design that has assignments. Those of one window lie together."""
    fields, word, shift = {}, 0, 0
    for experiment_no in sorted(
        designs, key=lambda experiment_no: designs[experiment_no].experiment.window
    ):
        if designs[experiment_no].slots:
            width = Field(experiment_no, designs[experiment_no]).width
            if shift + width > word_bits:
                word, shift = word + 1, 0
            fields[experiment_no] = Field(experiment_no, designs[experiment_no], word, shift)
            shift += width
    return fields


Pack = list[Field]


def packs(fields: list[Field]) -> Iterator[Pack]:
    """Runs of fields in one word, whose values combine into few enough cells."""
    pack: Pack = []
    cells = 1
    for field in sorted(fields, key=lambda field: (field.word, len(field.design.slots))):
        values = len(field.design.slots) + 1
        if pack and (field.word != pack[0].word or cells * values > MAX_CELLS):
            yield pack
            pack, cells = [], 1
        pack.append(field)
        cells *= values
    if pack:
        yield pack


def mask_rows(packs: list[Pack], units: Mapping[int, int]) -> list[tuple[int, list[int]]]:
    """Words with the masks of the packs that are summed together, padded to one length.

    Packs of a word share their work on a unit's row, but then all take every row. That pays if
    most of the word's `units` are in most of them.
    """
    masks = [(pack[0].word, sum(field.mask for field in pack)) for pack in packs]
    by_word = defaultdict(list)
    for word, mask in masks:
        by_word[word].append(mask)
    length = max(map(len, by_word.values()))
    logged = sum(slot.label.complete for pack in packs for f in pack for slot in f.design.slots)
    if logged < length * sum(units[word] for word in by_word):
        return [(word, [mask]) for word, mask in masks]
    return [(word, row + [0] * (length - len(row))) for word, row in by_word.items()]
