"""The percentage of words that the restorer gets right, in each variant of WMT22's sources.

python benchmarks/restoring_words.py WORK_FOLDER [--pretrained] [--dev]    (--dev: newstest2016)

A word is what stands between spaces. It is right if it is spelled as in the unmodified source.
"""

import sys
from operator import eq
from pathlib import Path

from casemt.text.variants import VARIANTS
from restoring_data import restorer_for, test_rows

for langs in (("en", "de"), ("de", "en")):
    restorer, rows = restorer_for(langs, Path(sys.argv[1])), test_rows(langs, "--dev" in sys.argv)
    natural = [word for source, _ in rows for word in source.split()]
    for variant in VARIANTS.values():
        if variant.applies(langs[0]):
            typed = [variant.make(row, *langs)[0] for row in rows]
            restored = [line.text for line in restorer.restore_all(typed)]
            before, after = (
                100 * sum(map(eq, " ".join(lines).split(), natural)) / len(natural)
                for lines in (typed, restored)
            )
            print(f"{langs[0]} {variant.name}: {after:.2f}% right, from {before:.2f}%", flush=True)
