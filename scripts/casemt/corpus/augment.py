"""Replacing a share of the training pairs with their case variants."""

import zlib
from collections.abc import Iterable, Iterator
from typing import Self

from pydantic import NonNegativeInt, model_validator

from casemt.corpus.shards import Pair
from casemt.settings import Block
from casemt.text.variants import VARIANTS, applies, source_variant, target_variant


class Augmentation(Block):
    """One line in so many gets each variant; 0 means none."""

    upper: NonNegativeInt = 33
    lower: NonNegativeInt = 33
    title: NonNegativeInt = 33

    @model_validator(mode="after")
    def _fits(self) -> Self:
        if sum(1 / every for every in (self.upper, self.lower, self.title) if every) > 1:
            raise ValueError("The variants take more than all lines. Each is 'one line in N'.")
        return self


def augment(pairs: Iterable[Pair], rates: Augmentation, src: str, tgt: str) -> Iterator[Pair]:
    """A pair's own text decides its fate, so every method and shard count gets the same lines."""
    bands = []
    upper_bound = 0
    for variant in VARIANTS[1:]:
        if (every := getattr(rates, variant)) and applies(variant, src):
            upper_bound += 2**32 // every
            bands.append((upper_bound, source_variant(variant, src), target_variant(variant, tgt)))
    for source, target in pairs:
        lot = zlib.crc32(f"{source}\t{target}".encode())
        for bound, convert_source, convert_target in bands:
            if lot < bound:
                yield convert_source(source), convert_target(target)
                break
        else:
            yield source, target
