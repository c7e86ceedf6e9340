"""Which of a recipe's options go where, and which cannot work."""

import re
from math import gcd, inf
from typing import Any

from casemt.errors import CasemtError
from casemt.marian.process import Machine, Options

SET_BY_CASEMT = {
    "cpu-threads": "threads in a profile",
    "devices": "the gpu resource in a profile",
    "seed": "seeds",
    "dim-vocabs": "vocab_size",
    "vocabs": "vocab_size",
    "train-sets": "train, under pairs",
    "valid-sets": "dev, under pairs",
    **dict.fromkeys(["all-caps-every", "english-title-case-every"], "+aug systems"),
    **dict.fromkeys(
        ["model", "models", "input", "output", "log", "valid-log", "config", "quiet", "tsv"], ""
    ),
    **dict.fromkeys(["keep-best", "overwrite", "n-best", "alignment", "no-reload"], ""),
}
"""Options that a config may not set, each with the setting to use instead, if there is one."""

SMALLEST_RUN = {
    "type": "transformer",
    "dim-emb": 8,
    "transformer-heads": 1,
    "transformer-dim-ffn": 8,
    "enc-depth": 1,
    "dec-depth": 1,
    "after": "1u",
    "mini-batch": 1,
    "maxi-batch": 1,
    "shuffle": "none",
    "max-length-crop": True,
    "workspace": 64,
    "seed": 1,
}
"""The least training that yields a vocabulary and a model."""

ENDING = ("after", "after-batches", "after-epochs", "early-stopping")
"""The options that say only when a training ends."""

_NO_EFFECT_ON_THE_MODEL = ("disp-freq", "disp-first", "save-freq", "tempdir", "lr-report")
_GPU_ONLY = ("fp16", "check-nan", "check-gradient-nan")
_DEFAULT_FREQUENCY = "10000u"
_DEFAULT_PATIENCE = 10
_MOST_PAIRS_FITTED = 100_000
_LIMIT = re.compile(r"([\d.]+(?:e\d+)?)([KMGT]?)([ute]?)")


def identity(options: Options) -> dict[str, Any]:
    """The options that decide what a model learns."""
    ignored = {*_NO_EFFECT_ON_THE_MODEL, "valid-mini-batch", "data-threads"}
    if not options.get("mini-batch-fit"):  # with it, memory sets the batch size
        ignored.add("workspace")
    return {name: value for name, value in options.items() if name not in ignored}


def limits(options: Options) -> dict[str, float]:
    """When a training ends: in updates, target tokens, epochs and stalled validations."""
    patience = float(options.get("early-stopping", _DEFAULT_PATIENCE))
    found = {"u": inf, "t": inf, "e": inf, "stalls": patience or inf}
    written = [
        *str(options.get("after", "")).split(","),
        f"{options.get('after-batches', 0)}u",
        f"{options.get('after-epochs', 0)}e",
    ]
    for limit in filter(None, map(_LIMIT.fullmatch, written)):
        number, unit = float(limit[1]) * 1000 ** " KMGT".index(limit[2] or " "), limit[3] or "u"
        found[unit] = min(found[unit], number or inf)
    return found


def most_pairs_pooled(options: Options) -> float:
    """How many pairs of one epoch may wait for an update in the next, where batches are joined."""
    delay = float(options.get("optimizer-delay", 1))
    if delay <= 1 and not (options.get("mini-batch-warmup") or options.get("mini-batch-track-lr")):
        return 0
    if options.get("mini-batch-fit"):
        return _MOST_PAIRS_FITTED
    return delay * float(options.get("mini-batch-words") or options.get("mini-batch", 64))


def validation_metric(options: Options) -> str:
    metrics = options.get("valid-metrics", "cross-entropy")
    return str(metrics[0] if isinstance(metrics, list) else metrics)


def save_frequency(options: Options) -> str:
    """Marian saves before it validates, so a checkpoint on a validation step would forget it."""
    save, valid = (str(options.get(f"{n}-freq", _DEFAULT_FREQUENCY)) for n in ("save", "valid"))
    if not (re.fullmatch(r"[1-9]\d*u?", save) and re.fullmatch(r"[1-9]\d*u?", valid)):
        return save
    every = int(save.removesuffix("u"))
    while gcd(every, int(valid.removesuffix("u"))) > 1:
        every -= 1
    return f"{every}u"


def check_dimensions(options: Options) -> None:
    if options.get("factors-combine") == "concat":
        width = int(options.get("dim-emb", 512)) + int(options["factors-dim-emb"])
        heads = int(options.get("transformer-heads", 8))
        if width % heads:
            raise CasemtError(
                f"transformer-heads ({heads}) must divide dim-emb plus the factors' "
                f"{options['factors-dim-emb']} dimensions ({width})."
            )


def check_device(method: str, options: Options, needs_gpu: bool, machine: Machine) -> None:
    if machine.gpus:
        return
    advice = "Run with --workflow-profile profiles/gpu, or"
    # With frozen embeddings the missing CPU operation is never reached; enough for a smoke test.
    if needs_gpu and not (options.get("embedding-fix-src") and options.get("embedding-fix-trg")):
        raise CasemtError(f"{method}: Marian trains it only on a GPU. {advice} leave it out.")
    wanted = [name for name in _GPU_ONLY if options.get(name)]
    if int(options.get("workspace", 0)) < 0:
        wanted.append("a negative workspace")
    if options.get("mini-batch-fit"):
        wanted.append("mini-batch-fit")
    if wanted:
        raise CasemtError(
            f"{method}: The recipe is for GPUs: it has {', '.join(wanted)}. {advice} use "
            "'recipe: cpu-small'."
        )
