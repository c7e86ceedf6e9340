"""Puts the capitals that a source was typed with into its translation."""

from collections import Counter

from casemt.restoring.alignment import Alignment
from casemt.restoring.judging import Verdict
from casemt.restoring.protected import spans
from casemt.restoring.words import DOT, END, LOWER, MIXED, PAUSE, TITLE, WORD, Split, shape_of
from casemt.text.case import Case

_MOST_DRIFT = 0.15  # of a boundary's place in the line, between source and translation
_MOST_BOUNDARIES = 200
_LONGEST_SPAN = 30  # words
_QUIET = (LOWER, TITLE, MIXED)


def recapitalized(
    typed: str, verdict: Verdict, translation: str, alignment: Alignment, case: Case
) -> str:
    """Parts in capitals are matched by their punctuation, and other words by the alignment."""
    is_all_capitals = verdict.in_capitals == [range(len(verdict.spellings))] and typed.isupper()
    if is_all_capitals and not (spans(typed) or spans(translation)):
        return case.upper(translation)
    source, target = Split(typed), Split(translation)
    loud: set[int] = set()
    shouted = set(verdict.shouted)
    boundaries = _matching_boundaries(source, target)
    for part in verdict.in_capitals:
        start, stop = boundaries.get(part.start), boundaries.get(part.stop)
        if start is not None and stop is not None and start < stop:
            quiet = [source.words[n] for n in part if shape_of(source.words[n]) in _QUIET]
            loud.update(_not_copied(range(start, stop), target.words, Counter(quiet)))
            shouted.difference_update(part)
    if shouted:
        found = alignment.translations(sorted(shouted), verdict.spellings, target.words)
        quiet = [word for word in source.words if shape_of(word) == MIXED]
        loud.update(n for n in found if target.words[n] not in quiet)
    loud -= _broken_spans(typed, translation, target)
    return target.rewritten([case.upper(w) if n in loud else w for n, w in enumerate(target.words)])


def _not_copied(part: range, words: list[str], quiet: Counter[str]) -> list[int]:
    """A part's words, but for those that the source had with small letters, as often as it had."""
    rest = []
    for number in part:
        if quiet[words[number]] <= 0:
            rest.append(number)
        elif shape_of(words[number]) != MIXED:
            quiet[words[number]] -= 1
    return rest


def _broken_spans(typed: str, translation: str, target: Split) -> set[int]:
    """The words of protected spans that the model spaced out or robbed of their brackets."""
    given, kept = (
        Counter(line[start:end] for start, end, _ in spans(line)) for line in (typed, translation)
    )
    lost = {tuple(WORD.findall(span.replace("_", " ")))[:_LONGEST_SPAN] for span in given - kept}
    if not lost:
        return set()
    found = list(WORD.finditer(translation.replace("_", " ")))
    words = tuple(word[0] for word in found)
    offsets = {
        word.start()
        for length in set(map(len, lost))
        for start in range(len(words))
        if words[start : start + length] in lost
        for word in found[start : start + length]
    }
    return {number for number, offset in enumerate(target.offsets()) if offset in offsets}


def _boundaries(line: Split, stops: tuple[str, ...]) -> dict[int, float]:
    """The words that follow such punctuation, each with how far into the line it is."""
    offsets = line.offsets()
    found = (n for n in range(1, len(offsets)) if line.gaps[n].stop in stops)
    return {number: offsets[number] / (offsets[-1] + len(line.words[-1])) for number in found}


def _matching_boundaries(source: Split, target: Split) -> dict[int, int]:
    """For the words that start the source's sentences and clauses, those of the translation."""
    matches = {0: 0, len(source.words): len(target.words)}
    for stops in ((DOT, END), (PAUSE,)):
        ours, theirs = _boundaries(source, stops), _boundaries(target, stops)
        if len(ours) == len(theirs):
            matches.update(zip(ours, theirs, strict=True))
        elif theirs and max(len(ours), len(theirs)) <= _MOST_BOUNDARIES:
            for number, place in ours.items():
                drift, nearest = min((abs(there - place), n) for n, there in theirs.items())
                if drift <= _MOST_DRIFT:
                    matches[number] = nearest
    return matches
