"""How much correct text changes on its way through the restorer and a translator that copies it.

python benchmarks/restoring_harm.py WORK_FOLDER CATALOGUE [--dev] [--pretrained] [--show]

CATALOGUE is a gettext file, such as sphinx/locale/sphinx.pot in Sphinx's wheel, or a package's
folder. The other text is WMT22's English source, or with --dev newstest2016.
"""

import sys
from pathlib import Path

from restoring_data import messages, restorer_for, test_rows

LANGS = ("en", "de")
restorer = restorer_for(LANGS, Path(sys.argv[1]))
texts = {
    "catalogue": messages(Path(sys.argv[2])),
    "prose": [source for source, _ in test_rows(LANGS, "--dev" in sys.argv)],
}
for name, lines in texts.items():
    copies = [restorer.recapitalize(line, line.text) for line in restorer.restore_all(lines)]
    changed = [(line, copy) for line, copy in zip(lines, copies, strict=True) if line != copy]
    lowered = sum(any(a.isupper() and b.islower() for a, b in zip(*pair)) for pair in changed)  # noqa: B905
    print(
        f"{name}: {len(changed)} of {len(lines):,} lines change "
        f"({100 * len(changed) / len(lines):.1f}%), and {lowered} lose a capital"
    )
    for line, copy in changed if "--show" in sys.argv else ():
        print(f"  {line}\n  {copy}")
