"""The recaser and its trigram model."""

import re
from collections import Counter, defaultdict

import pytest
from casemt.methods.casing.recaser import Recase
from casemt.methods.casing.trigram import BOUNDARY, MAX_IDS, TrigramModel
from support import real_lines


def test_recase_beats_the_commonest_spelling(shared):
    train = real_lines(shared, "wmt17/newstest2016.de-en.de", "ntrex/newstest2019-ref.deu.txt")
    test = real_lines(shared, "wmt17/newstest2017.de-en.de")[:1000]
    spellings = defaultdict(Counter)
    for word in re.findall(r"\w+", " ".join(train)):
        spellings[word.lower()][word] += 1

    def commonest(line):
        text = re.sub(r"\w+", lambda w: (spellings[w[0]].most_common(1) or [w])[0][0], line)
        return text[0].upper() + text[1:]

    def restored_words(recase):
        return sum(
            sum(map(str.__eq__, recase(line.lower()).split(), line.split())) for line in test
        )

    recaser = Recase("de")
    recaser.fit(train)
    assert restored_words(lambda line: recaser.recase(line, str.lower)) > restored_words(commonest)


def test_recase_uses_context():
    recaser = Recase("de")
    recaser.fit(["Wir essen jetzt", "Das Essen ist gut"] * 2)
    assert (
        recaser.recase("wir essen , das essen ist gut", str.lower)
        == "Wir essen , Das Essen ist gut"
    )


def test_trigram_probabilities_sum_to_one():
    model = TrigramModel.estimate([[2, 3, 4], [2, 3, 5], [3, 4], []])
    for context in ((2, 3), (5, 3), (9, 9), (BOUNDARY, BOUNDARY)):
        seen = sum(model.probability(*context, word) for word in range(6))
        assert seen + (MAX_IDS - 6) * model.probability(*context, 7) == pytest.approx(1)


def test_trigram_counts_stay_within_their_limit_and_keep_the_frequent():
    sentences = [[2, 3, 4] if n % 3 else [n + 10, n + 11] for n in range(3000)]
    model = TrigramModel.estimate(sentences, limit=100)
    assert len(model._keys) <= 100
    assert model.probability(2, 3, 4) > 0.99
