"""chrF of a translation command inside the restorer, on every eighth line of WMT22 en-de.

python benchmarks/restoring_wrapped.py WORK_FOLDER [--dev] -- python examples/huggingface.py

The command translates each distinct line once, and the folder keeps its answers. It also gets
shouted.tsv: a sample of the lines whose translation has a shouted word, for reading.
"""

import json
import os
import random
import re
import subprocess
import sys
from pathlib import Path

from casemt.text.variants import VARIANTS
from restoring_data import fitted, test_rows
from sacrebleu import CHRF

LANGS = ("en", "de")


def translations(lines, command, cache):
    known = json.loads(cache.read_text()) if cache.exists() else {}
    if new := sorted(set(lines) - set(known)):
        environment = {**os.environ, "CASEMT_SRC": LANGS[0], "CASEMT_TGT": LANGS[1]}
        text = "".join(line + "\n" for line in new).encode()
        output = subprocess.check_output(command, input=text, env=environment).decode()
        known.update(zip(new, output.split("\n")[:-1], strict=True))
        cache.write_text(json.dumps(known))
    return known


def scores(hypotheses, references):
    chrfs = (
        CHRF(lowercase=lower).corpus_score(hypotheses, [references]) for lower in (True, False)
    )
    return "{:.2f} ignoring case, {:.2f} with case".format(*(chrf.score for chrf in chrfs))


def shouts(line):
    return {word for word in re.findall(r"\w\w+", line) if word.isupper()}


def main(folder, is_dev, command):
    restorer, rows = fitted(LANGS, folder), test_rows(LANGS, is_dev)[::8]
    made = {name: [v.make(row, *LANGS) for row in rows] for name, v in VARIANTS.items()}
    restored = {name: [restorer.restore(row[0]) for row in made[name]] for name in made}
    sources, references = map(list, zip(*rows, strict=True))
    needed = sources + [line.text for lines in restored.values() for line in lines]
    cache = folder / (re.sub(r"\W+", "-", " ".join(command))[-100:] + ".json")
    known = translations(needed, command, cache)
    print(f"alone, original: {scores([known[line] for line in sources], references)}")
    outputs = {}
    for name, lines in restored.items():
        outputs[name] = [restorer.recapitalize(line, known[line.text]) for line in lines]
        print(f"wrapped, {name}: {scores(outputs[name], [row[1] for row in made[name]])}")
    kept = [
        f"{typed}\t{output}\n"
        for (typed, reference), output in zip(made["shouted"], outputs["shouted"], strict=True)
        if shouts(output) - shouts(reference)
    ]
    print(f"shouts kept: {100 * len(kept) / len(rows):.1f}% of {len(rows)} lines")
    (folder / "shouted.tsv").write_text("".join(random.Random(1).sample(kept, min(100, len(kept)))))


if __name__ == "__main__":
    main(Path(sys.argv[1]), "--dev" in sys.argv, sys.argv[sys.argv.index("--") + 1 :])
