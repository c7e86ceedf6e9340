"""Noticing texts that spell the same accented letters in different Unicode normal forms."""

import logging
from collections.abc import Iterable, Sequence
from typing import Literal
from unicodedata import is_normalized

logger = logging.getLogger(__name__)

_NOTABLE_SHARE = 0.1  # real texts hold the odd line in the other form


def _share_of_nfd(lines: Iterable[str]) -> float | None:
    """Among the lines that are in just one of the two forms, the share that is decomposed."""
    counts: dict[Literal["NFC", "NFD"], int] = {"NFC": 0, "NFD": 0}
    for line in lines:
        if is_normalized("NFC", line) != (is_nfd := is_normalized("NFD", line)):
            counts["NFD" if is_nfd else "NFC"] += 1
    return counts["NFD"] / total if (total := sum(counts.values())) else None


def warn_of_normal_forms(
    hypotheses: Iterable[str], references: Sequence[Iterable[str]], what: object
) -> None:
    """Log a warning if `what`, the hypotheses, and any of the references differ in form."""
    own = _share_of_nfd(hypotheses)
    for theirs in map(_share_of_nfd, references):
        if own is not None and theirs is not None and abs(own - theirs) > _NOTABLE_SHARE:
            logger.warning(
                "%s and its reference differ in Unicode normal form (%s), so equal words count "
                "as different and the scores are too low. Convert both to NFC.",
                what,
                "NFD against NFC" if own > theirs else "NFC against NFD",
            )
            return
