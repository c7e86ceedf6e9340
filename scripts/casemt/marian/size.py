"""How large a model is, and how to make it small."""

from typing import Any

from casemt.marian.options import ENDING, NAME_FILES, gpu_only
from casemt.marian.process import Options

_MOST_PARAMETERS_FOR_A_CPU = 20_000_000
_DEFAULT_SHAPE = {"dim-emb": 512, "transformer-dim-ffn": 2048, "enc-depth": 1, "dec-depth": 1}
_SHAPE_OF_TASK = {
    "base": {"enc-depth": 6, "dec-depth": 6, "tied-embeddings-all": True},
    "big": {"dim-emb": 1024, "transformer-dim-ffn": 4096},
}
_NARROW = {
    **{"dim-emb": 16, "dim-rnn": 16, "transformer-dim-ffn": 16, "transformer-heads": 1},
    **{"mini-batch": 8, "maxi-batch": 1, "mini-batch-words": 0, "mini-batch-fit": False},
    **{"after": "4u", "valid-freq": "3u", "disp-freq": "2u", "workspace": 64},
}
_NARROW_DECODER = {"max-length-factor": 1, "workspace": 64}


def parameters(options: Options, vocabulary: int) -> int:
    """Return about how many weights a transformer with these options has."""
    task = str(options.get("task", ""))
    by_task = _SHAPE_OF_TASK["base"] | (_SHAPE_OF_TASK["big"] if "big" in task else {})
    shape = {**_DEFAULT_SHAPE, **(by_task if task else {}), **options}
    width, inner = int(shape["dim-emb"]), int(shape["transformer-dim-ffn"])
    attention, feed_forward = 4 * width**2, 2 * width * inner
    embeddings = 1 if shape.get("tied-embeddings-all") else 2 if shape.get("tied-embeddings") else 3
    return (
        int(shape["enc-depth"]) * (attention + feed_forward)
        + int(shape["dec-depth"]) * (2 * attention + feed_forward)
        + embeddings * vocabulary * width
    )


def suits_a_cpu(options: Options, vocabulary: int) -> bool:
    """Return whether a recipe is small enough, and has no option that takes a GPU."""
    return not gpu_only(options) and parameters(options, vocabulary) <= _MOST_PARAMETERS_FOR_A_CPU


def narrowed(options: Options) -> dict[str, Any]:
    """Return options that train for a few updates on any device, at the recipe's own depth."""
    # Files of vectors or alignments fit only the real width and the real corpus.
    dropped = {*gpu_only(options), *ENDING, *NAME_FILES}
    return {name: value for name, value in options.items() if name not in dropped} | _NARROW


def narrowed_decoder(options: Options) -> dict[str, Any]:
    """Return options with which a model that has learnt nothing is soon decoded, on any device."""
    dropped = {"fp16", *NAME_FILES}
    return {name: value for name, value in options.items() if name not in dropped} | _NARROW_DECODER
