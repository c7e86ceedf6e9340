"""Run a Hugging Face translation model as a command: one line out for each line in.

    pip install ctranslate2 transformers torch sentencepiece
    CASEMT_SRC=en CASEMT_TGT=de python examples/huggingface.py [MODEL] < text.en > text.de

casemt sets the two variables itself. The first run converts the model to CTranslate2 (int8) under
~/.cache/casemt; later runs need neither torch nor the network. It runs T5 from English, and
OPUS-MT's models, such as Helsinki-NLP/opus-mt-en-de. It refuses other kinds, such as NLLB, which
name their languages in ways of their own.
"""

import argparse
import fcntl
import json
import os
import subprocess
import sys
import tempfile
from itertools import groupby
from pathlib import Path
from urllib.parse import quote

T5_TARGETS = {"de": "German", "fr": "French", "ro": "Romanian"}
BATCH_LINES = 32
MAX_INPUT_TOKENS = 512
MAX_OUTPUT_TOKENS = {"t5": 1024, "marian": 512}  # by kind; OPUS-MT has no more positions


def convert(model, folder):
    """Write the int8 model, with its tokenizer and its kind, into a new folder."""
    import ctranslate2
    import transformers

    ctranslate2.converters.TransformersConverter(model).convert(folder, quantization="int8")
    transformers.AutoTokenizer.from_pretrained(model).save_pretrained(folder)
    kind = transformers.AutoConfig.from_pretrained(model).model_type
    Path(folder, "kind.json").write_text(json.dumps(kind))


def converted(model):
    """The folder of the converted model. Of two runs that start together, one waits."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "casemt/huggingface")
    name = str(Path(model).resolve()) if Path(model).is_dir() else model
    folder = cache / quote(name, safe="")
    cache.mkdir(parents=True, exist_ok=True)
    with open(f"{folder}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not folder.exists():
            with tempfile.TemporaryDirectory(dir=cache) as scratch:
                # In a process of its own, which keeps torch out of memory and chatter off stdout.
                command = [sys.executable, __file__, model, "--convert-to", f"{scratch}/model"]
                if subprocess.run(command, stdin=subprocess.DEVNULL, stdout=sys.stderr).returncode:
                    sys.exit(f"Could not convert {model}.")
                Path(scratch, "model").rename(folder)
    return folder


def t5_prefix():
    target = T5_TARGETS.get(os.environ.get("CASEMT_TGT"))
    if os.environ.get("CASEMT_SRC") != "en" or not target:
        sys.exit(f"T5 needs CASEMT_SRC=en, and CASEMT_TGT to be one of {', '.join(T5_TARGETS)}.")
    return f"translate English to {target}: "


def language_prefix(folder, token):
    """Return the token that tells an OPUS-MT model with several targets which one to write."""
    vocabulary = json.loads((folder / "vocab.json").read_bytes())
    known = [each for each in vocabulary if each.startswith(">>") and each.endswith("<<")]
    token = token or f">>{os.environ.get('CASEMT_TGT')}<<"
    if known and token not in known:
        sys.exit(f"This model has several targets. Give --target-token one of {' '.join(known)}.")
    return f"{token} " if known else ""


def load_tokenizer(folder):
    """Functions from text to pieces and back."""
    if (folder / "tokenizer.json").exists():  # starts seconds sooner than transformers
        from tokenizers import Tokenizer

        fast = Tokenizer.from_file(str(folder / "tokenizer.json"))
        return (
            lambda text: fast.encode(text).tokens,
            lambda pieces: fast.decode([fast.token_to_id(piece) or 0 for piece in pieces]),
        )
    from transformers import AutoTokenizer

    slow = AutoTokenizer.from_pretrained(folder)
    return (
        lambda text: slow.convert_ids_to_tokens(slow.encode(text)),
        lambda pieces: slow.decode(slow.convert_tokens_to_ids(pieces), skip_special_tokens=True),
    )


def translate_all(translator, sources, longest):
    """Greedy translations, by source. A line's cap on length does not depend on its batch."""

    def cap(source):
        return 2 * 16 * (len(source) // 16 + 1)  # a model that loops stops at about twice the input

    translations = {}
    for limit, group in groupby(sorted(set(sources), key=lambda s: (len(s), s)), cap):
        batch = list(group)
        results = translator.translate_batch(
            list(map(list, batch)),
            beam_size=1,
            max_batch_size=BATCH_LINES,
            max_input_length=MAX_INPUT_TOKENS,
            max_decoding_length=min(limit, longest),
        )
        translations.update(zip(batch, (result.hypotheses[0] for result in results), strict=True))
    return translations


def arriving_lines():
    """Yield the lines that have arrived: many from a file, and one from a caller that waits."""
    rest = b""
    while block := sys.stdin.buffer.read1(1 << 17):
        *lines, rest = (rest + block).split(b"\n")
        yield [line.decode().strip() for line in lines]
    if rest:
        yield [rest.decode().strip()]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("model", nargs="?", default="google-t5/t5-small", help="a name or folder")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--target-token", help="for a model with several targets: '>>deu<<'")
    parser.add_argument("--convert-to", help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.convert_to:
        return convert(args.model, args.convert_to)

    folder = converted(args.model)
    kind = json.loads((folder / "kind.json").read_text())
    if kind not in MAX_OUTPUT_TOKENS:
        sys.exit(f"{args.model} is of the kind '{kind}'. This script runs only T5 and OPUS-MT.")
    prefix = t5_prefix() if kind == "t5" else language_prefix(folder, args.target_token)
    # CTranslate2 imports these for its converters if it can, which takes seconds.
    sys.modules.update(torch=None, transformers=None)
    import ctranslate2

    del sys.modules["transformers"]
    translator = ctranslate2.Translator(str(folder), intra_threads=args.threads)
    encode, decode = load_tokenizer(folder)
    sys.stdout.reconfigure(encoding="utf-8", newline="\n")
    for lines in arriving_lines():
        sources = {line: tuple(encode(prefix + line)) for line in lines if line}
        if any(len(source) > MAX_INPUT_TOKENS for source in sources.values()):
            print(f"A line is cut to its first {MAX_INPUT_TOKENS} tokens.", file=sys.stderr)
        translations = translate_all(translator, sources.values(), MAX_OUTPUT_TOKENS[kind])
        for line in lines:
            print(decode(translations[sources[line]]).replace("\n", " ") if line else "")
        sys.stdout.flush()
    return None


if __name__ == "__main__":
    try:
        main()
    except ModuleNotFoundError as error:
        sys.exit(f"{sys.executable} lacks {error.name}: {__doc__.splitlines()[2].strip()}")
