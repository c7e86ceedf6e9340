"""Which of a recipe's options go where, and which cannot work."""

import os
import re
from collections.abc import Callable, Iterator
from functools import cache
from math import gcd, inf
from pathlib import Path
from typing import Any

from casemt.errors import CasemtError
from casemt.io.files import file_digest
from casemt.marian.process import Machine, Options

SET_BY_CASEMT = {
    "cpu-threads": "threads in a profile",
    "devices": "the gpu resource in a profile",
    "seed": "seeds",
    "pretrained-model": "start, under methods",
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

SEARCH = ("beam-size", "normalize", "word-penalty", "max-length-factor")
"""The options of the decoder that change its translations."""

ENDING = ("after", "after-batches", "after-epochs", "early-stopping")
"""The options that say only when a training ends."""

FROZEN_EMBEDDINGS = {"embedding-fix-src": True, "embedding-fix-trg": True}
"""With these, a method that needs a GPU never reaches the operation that the CPU lacks."""

_NO_EFFECT_ON_THE_MODEL = (
    *("disp-freq", "disp-first", "lr-report", "save-freq"),
    *("tempdir", "valid-mini-batch", "data-threads", "no-nccl"),
)
_OVERFLOW_GUARDS = ("fp16", "cost-scaling", "dynamic-gradient-scaling", "check-gradient-nan")
_GPU_ONLY = ("fp16", "check-nan", "check-gradient-nan")
NAME_FILES = (
    *("embedding-vectors", "guided-alignment", "data-weighting"),
    *("ulr-query-vectors", "ulr-keys-vectors", "valid-script-path", "shortlist"),
)
_DEFAULT_FREQUENCY = "10000u"
_DEFAULT_MAX_LENGTH = 50
_DEFAULT_PATIENCE = 10
_DEFAULT_WORKSPACE = 2048
_MOST_FITTED_ON_A_CPU = 64  # MB; fitting batches to more takes many minutes
_AMOUNT = re.compile(r"((?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)([kKMGT]?)([ute]?)")
_WHOLE_NUMBERS = {
    **dict.fromkeys(["dim-emb", "transformer-heads", "transformer-dim-ffn", "factors-dim-emb"], 1),
    **dict.fromkeys(["enc-depth", "dec-depth", "max-length", "mini-batch", "beam-size"], 1),
    **dict.fromkeys(["early-stopping", "after-batches", "after-epochs", "mini-batch-words"], 0),
    "workspace": -inf,
}
"""The options that casemt reads as whole numbers, each with its least value."""
_NUMBERS = ("learn-rate", "lr-decay", "optimizer-delay", "max-length-factor", "normalize")
_AMOUNTS = ("after", "valid-freq", "save-freq", "disp-freq", "lr-warmup")


def amount(value: object) -> tuple[float, str]:
    """Return the number and the unit of a value such as 10, `4Ku`, `500Mt` or `2e`."""
    if not (match := _AMOUNT.fullmatch(str(value))):
        raise ValueError(f"Give an amount such as 500u, 2e or 10Mt, not '{value}'.")
    return float(match[1]) * 1000 ** " KMGT".index(match[2].upper() or " "), match[3] or "u"


def plain(value: Any) -> Any:
    """Return the one spelling of a value: 0.004 for `4e-3`, 10 for `10u`, 5 for `[5]`."""
    if isinstance(value, list):
        return plain(value[0]) if len(value) == 1 else list(map(plain, value))
    parts = str(value).split(",")
    if not all(map(_AMOUNT.fullmatch, parts)):
        return {"true": True, "false": False}.get(str(value).lower(), value)
    amounts = [(int(n) if n.is_integer() else n, unit) for n, unit in map(amount, parts)]
    if [unit for _, unit in amounts] == ["u"]:
        return amounts[0][0]
    return ",".join(sorted(f"{number}{unit}" for number, unit in amounts))


def checked(name: str, value: Any) -> Any:
    """Return an option's value as casemt reads it, or raise ValueError. Marian checks the rest."""
    if value is None or name not in (*_WHOLE_NUMBERS, *_NUMBERS, *_AMOUNTS):
        return value
    number = plain(value)
    if name in _AMOUNTS:
        for part in str(number).split(","):
            amount(part)
        return number if isinstance(value, list) else value
    if name in _NUMBERS and (type(number) not in (int, float) or number < 0):
        raise ValueError(f"Give a number of 0 or more, not '{value}'.")
    least = _WHOLE_NUMBERS.get(name)
    if least is not None and (type(number) is not int or number < least):
        bound = f" of {least} or more" if least > -inf else ""
        raise ValueError(f"Give a whole number{bound}, not '{value}'.")
    return number


def _is_file(option: str, value: object) -> bool:
    may_be = isinstance(value, str) and (option in NAME_FILES or value.startswith("/"))
    return may_be and os.path.isfile(str(value))


def files_named(options: Options) -> list[str]:
    """Return the files that the options name, such as embedding vectors or a shortlist."""
    lists = ((name, v if isinstance(v, list) else [v]) for name, v in options.items())
    return [value for name, values in lists for value in values if _is_file(name, value)]


def replace_files(options: Options, replace: Callable[[str], str]) -> dict[str, Any]:
    """Return the options with a function applied to each path of a file among them."""

    def replaced(name: str, value: Any) -> Any:
        if isinstance(value, list):
            return [replaced(name, each) for each in value]
        return replace(value) if _is_file(name, value) else value

    return {name: replaced(name, value) for name, value in options.items()}


@cache
def _content(path: str, _changed_ns: int) -> str:
    return f"sha256:{file_digest(Path(path))}"


def identity(options: Options) -> dict[str, Any]:
    """Return the options that decide what a model learns. A file counts by its content."""
    ignored = set(_NO_EFFECT_ON_THE_MODEL)
    if not options.get("mini-batch-fit"):  # with it, memory sets the batch size
        ignored.add("workspace")
    deciding = {name: value for name, value in options.items() if name not in ignored}
    by_content = replace_files(deciding, lambda path: _content(path, os.stat(path).st_ctime_ns))
    return {name: plain(value) for name, value in by_content.items()}


def limits(options: Options) -> dict[str, float]:
    """Return when a training ends: in updates, target tokens, epochs and stalled validations."""
    patience = float(options.get("early-stopping", _DEFAULT_PATIENCE))
    found = {"u": inf, "t": inf, "e": inf, "stalls": patience or inf}
    written = [
        *str(options.get("after", "")).split(","),
        f"{options.get('after-batches', 0)}u",
        f"{options.get('after-epochs', 0)}e",
    ]
    for number, unit in map(amount, filter(None, written)):
        found[unit] = min(found[unit], number or inf)
    return found


def max_length(options: Options) -> float:
    """Marian drops pairs of this length or more, as it counts a sentence's end as a token."""
    is_cropped = options.get("max-length-crop")
    return float("inf" if is_cropped else options.get("max-length", _DEFAULT_MAX_LENGTH))


def skips_bad_updates(options: Options) -> bool:
    """Return whether Marian leaves out an update that overflows, so that the model is unharmed."""
    return any(map(options.get, _OVERFLOW_GUARDS))


def is_pre_norm(options: Options) -> bool:
    """Return whether these options make a transformer that Marian trains but decodes wrongly.

    After the first word, its decoder forgets to normalise the keys and values of self-attention.
    """
    by_task = "prenorm" in str(options.get("task")) and "transformer-preprocess" not in options
    has_self_attention = options.get("transformer-decoder-autoreg") in (None, "self-attention")
    return has_self_attention and (by_task or "n" in str(options.get("transformer-preprocess", "")))


def known_faults(options: Options) -> Iterator[str]:
    """Yield a message for each option that is known to spoil a training without any error."""
    if is_pre_norm(options):
        name = "transformer-preprocess" if "transformer-preprocess" in options else "task"
        yield (
            f"'{name}: {options[name]}' makes a pre-norm transformer, which Marian trains well but "
            "decodes into garbage. Take it out, with any transformer-postprocess-top, and use "
            "'transformer-postprocess: dan' with 'transformer-depth-scaling: true' and an "
            "lr-warmup."
        )
    for name in ("mini-batch-warmup", "mini-batch-track-lr"):
        if options.get(name) and not re.fullmatch("0[ute]?", str(options[name])):
            yield (
                f"With '{name}', Marian cuts each batch down to a target size, and never trains "
                "on the pairs that it cuts off. Take it out. For the same batch on any number of "
                "GPUs, use 'mini-batch-fit: false' with mini-batch-words and optimizer-delay."
            )


def validation_metric(options: Options) -> str:
    metrics = options.get("valid-metrics", "cross-entropy")
    return str(metrics[0] if isinstance(metrics, list) else metrics)


def save_frequency(options: Options) -> str:
    """Marian saves before it validates, so a checkpoint on a validation step would forget it."""
    save, valid = (plain(options.get(f"{n}-freq", _DEFAULT_FREQUENCY)) for n in ("save", "valid"))
    if not (isinstance(save, int) and isinstance(valid, int) and save and valid):
        return str(save)
    while gcd(save, valid) > 1:
        save -= 1
    return f"{save}u"


def check_dimensions(options: Options) -> None:
    width, heads = int(options.get("dim-emb", 512)), int(options.get("transformer-heads", 8))
    if options.get("factors-combine") == "concat":
        if (width := width + int(options["factors-dim-emb"])) % heads:
            raise CasemtError(
                f"transformer-heads ({heads}) must divide dim-emb plus the factors' "
                f"{options['factors-dim-emb']} dimensions ({width})."
            )
    elif options.get("type") == "transformer" and "task" not in options and width % heads:
        raise CasemtError(f"transformer-heads ({heads}) must divide dim-emb ({width}).")


def gpu_only(options: Options) -> list[str]:
    """Return the options whose values make sense only on a GPU."""
    names = [name for name in _GPU_ONLY if options.get(name)]
    workspace = int(options.get("workspace", _DEFAULT_WORKSPACE))
    if workspace < 0:
        names.append("workspace")
    if options.get("mini-batch-fit") and workspace > _MOST_FITTED_ON_A_CPU:
        names.append("mini-batch-fit")
    return names


def check_device(method: str, options: Options, needs_gpu: bool, machine: Machine) -> None:
    if machine.gpus:
        return
    advice = "Run with --workflow-profile profiles/gpu, or"
    if needs_gpu and not all(map(options.get, FROZEN_EMBEDDINGS)):
        raise CasemtError(f"{method}: Marian trains it only on a GPU. {advice} leave it out.")
    if names := gpu_only(options):
        wanted = ", ".join("a negative workspace" if n == "workspace" else n for n in names)
        raise CasemtError(
            f"{method}: The recipe is for GPUs: it has {wanted}. {advice} use 'recipe: cpu-small'."
        )
