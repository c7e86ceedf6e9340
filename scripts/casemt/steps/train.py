"""Checking that Marian can do what is asked, and training."""

import logging
import shutil
import subprocess
import tempfile
from dataclasses import asdict
from pathlib import Path
from typing import Any

from casemt.casing.pieces import Factors, Shape
from casemt.corpus.shards import SUMMARY
from casemt.errors import CasemtError
from casemt.experiment.plan import Setup
from casemt.machine.devices import claim_gpus
from casemt.marian import logs
from casemt.marian.decoding import Decoder
from casemt.marian.options import check_device, identity
from casemt.marian.process import Machine
from casemt.marian.training import Training
from casemt.methods.method import SIDES, Method
from casemt.methods.registry import METHODS
from casemt.subwords.segmenter import SPECIALS
from casemt.text.files import (
    HIDDEN,
    atomic,
    json_digest,
    link_or_copy,
    read_json,
    write_json,
    write_text,
)
from casemt.text.lines import write_lines

logger = logging.getLogger(__name__)

CURRENT = "current"
"""In a run's `checkpoints` folder, names the subfolder that belongs to the present settings."""
_MARIANS_MAX_LENGTH = 50


def _check_device(method: str, options: dict[str, Any], machine: Machine) -> None:
    try:
        check_device(options, METHODS[method].needs_gpu, machine)
    except CasemtError as error:
        raise CasemtError(f"{method}: {error}") from None


def _rehearse(setup: Setup, machine: Machine, folder: Path) -> None:
    """Train for one update, validate and decode, with the real options on a toy corpus."""
    words = list("abcdefghijklmnop")
    corpus, vocabularies = [], []
    spec = METHODS[setup.method]
    for side, handling in zip(SIDES, (spec.source, spec.target), strict=True):
        has_factors = handling.has_factors
        vocabularies.append(folder / ("vocab.fsv" if has_factors else "vocab.txt"))
        entries = Factors.vocabulary(SPECIALS, words) if has_factors else [*SPECIALS, *words]
        write_lines(vocabularies[-1], entries)
        tokens = [Factors("en").write(w, Shape.LOWER) if has_factors else w for w in words[:2]]
        corpus.append(folder / side)
        write_lines(corpus[-1], [" ".join(tokens)] * 64)
    options = setup.training | {"after": "1u"}
    model = Training(folder, corpus, corpus, vocabularies, options, machine).run("check")
    first_line = corpus[0].read_text().partition("\n")[0]
    list(Decoder(model, vocabularies, setup.decoding, machine).decode([first_line]))


def check(setup: Setup, marian_bin: str | None, gpus: int, out: Path) -> None:
    machine = Machine(marian_bin, 1, gpus)
    _check_device(setup.method, setup.training, machine)
    command = [*machine.program("train"), "--version"]
    claim_gpus(gpus)
    out.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=out.parent, prefix=".") as folder:
        try:
            _rehearse(setup, machine, Path(folder))
        except CasemtError as error:
            cause = str(error).partition("\nIts whole log")[0]
            raise CasemtError(f"A trial of the recipe for {setup.method} failed. {cause}") from None
    version = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    write_json(out, {"marian": version.stdout.strip()})


def _too_long(summary: dict[str, Any], options: dict[str, Any]) -> int:
    """Marian counts the end of the sentence as a token."""
    limit = int(options.get("max-length", _MARIANS_MAX_LENGTH))
    if options.get("max-length-crop"):
        return 0
    return sum(count for length, count in summary["lengths"].items() if int(length) >= limit)


def _folder_for(checkpoints: Path, settings: dict[str, Any], label: str) -> Path:
    """Each combination of data and settings has its own folder, so none resumes another's work."""
    folder = checkpoints / json_digest(settings)[:12]
    current = checkpoints / CURRENT
    earlier = checkpoints / current.read_text() if current.exists() else folder
    if earlier != folder and (earlier / "settings.json").exists():
        old = read_json(earlier / "settings.json")
        changed = sorted(name for name in old | settings if old.get(name) != settings.get(name))
        logger.warning(
            "%s: changed since the last training: %s. Its model and checkpoints are kept in %s.",
            *(label, ", ".join(changed), earlier),
        )
    write_json(folder / "settings.json", settings)
    write_text(current, folder.name)
    return folder


def train(
    corpus: Path,
    method: Path,
    name: str,
    options: dict[str, Any],
    seed: int,
    marian_bin: str | None,
    threads: int,
    gpus: int,
    model: Path,
    record: Path,
) -> None:
    """Checkpoints stay in a folder that Snakemake does not know of, because it would delete it."""
    machine = Machine(marian_bin, threads, gpus)
    label = "/".join(model.parent.parts[-3:])
    summary = read_json(corpus / SUMMARY)
    for file, size in summary["sizes"].items():  # Marian reads a cut gzip file without complaint
        if (corpus / file).stat().st_size != size:
            raise CasemtError(
                f"{corpus / file} has changed. Delete {corpus} to have it made again."
            )
    pairs, too_long = sum(summary["lengths"].values()), _too_long(summary, options)
    if too_long == pairs:
        raise CasemtError(f"{label}: every pair is longer than Marian's max-length. Raise it.")
    _check_device(name, options, machine)
    claim_gpus(gpus)

    options = options | {"seed": seed}
    settings = identity(options) | {"data": summary["digest"]}
    training = Training(
        _folder_for(model.parent / "checkpoints", settings, label),
        [corpus / f"train.{side}.gz" for side in SIDES],
        [corpus / f"dev.{side}" for side in SIDES],
        [method / file for file in Method.load(method).vocabularies],
        options,
        machine,
    )
    if not (training.folder / "method").exists():  # a model kept aside is useless without it
        with atomic(training.folder / "method") as scratch:
            shutil.copytree(method, scratch, copy_function=link_or_copy, ignore=HIDDEN)
    best = training.run(label)
    if (training.folder.parent / CURRENT).read_text() != training.folder.name:
        # On a cluster a job can outlive its run, and meet a later run with other settings.
        raise CasemtError(f"{label}: the study has changed meanwhile. This model stays at {best}.")
    with atomic(model) as scratch:
        link_or_copy(best, scratch)
    curve = list(map(asdict, logs.curve(logs.read_log(training.log))))
    facts = {"pairs": pairs, "too_long": too_long, "example": summary["example"], "curve": curve}
    write_json(record, facts | {"options": options})
