"""Where the workflow's own files are: inside an installed package, or in a checkout."""

from pathlib import Path

_PACKAGE = Path(__file__).parents[1]
WORKFLOW = _PACKAGE / "workflow" if (_PACKAGE / "workflow").is_dir() else _PACKAGE.parents[1]
SNAKEFILE = WORKFLOW / "Snakefile"
PRESETS = WORKFLOW / "config"
PUBLISHED = PRESETS / "published"
DEMO = PRESETS / "config.yaml"

RUN_PID = "CASEMT_RUN_PID"
"""The variable that names the Snakemake process, so that its steps can stop when it is killed."""


def with_examples(words: list[str]) -> list[str]:
    """Let `examples/NAME` mean the script that comes with casemt, unless there is one here."""
    return [
        str(WORKFLOW / word)
        if word.startswith("examples/") and not Path(word).exists() and (WORKFLOW / word).exists()
        else word
        for word in words
    ]
