"""Reading YAML into config blocks, with errors that name the key and the likely fix."""

import reprlib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, TypeVar, get_args

import yaml
from pydantic import BaseModel, ValidationError

from casemt.config.schema import Config
from casemt.config.yaml_text import MAX_BYTES, parse
from casemt.errors import CasemtError, suggest

B = TypeVar("B", bound=BaseModel)


def read_yaml(path: Path) -> dict[str, Any]:
    """A config or a recipe. Keys, and values where only text will do, stay as they were typed."""
    if not path.is_file():
        raise CasemtError(f"There is no file {path}.")
    if path.stat().st_size > MAX_BYTES:
        raise CasemtError(f"{path} is larger than {MAX_BYTES:,} bytes, too large for a config.")
    try:
        content = parse(path.read_text(encoding="utf-8-sig"), Config)
    except UnicodeDecodeError as error:
        raise CasemtError(f"{path} is not UTF-8. Save it in that encoding.") from error
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        has_nbsp = "\xa0" in path.read_text(encoding="utf-8")
        hint = " It holds no-break spaces, which YAML takes for letters." if has_nbsp else ""
        raise CasemtError(f"{path}, line {line}: {error.problem}.{hint}") from error
    except yaml.YAMLError as error:
        raise CasemtError(f"{path} is not YAML in UTF-8: {error}") from error
    if not isinstance(content, dict):
        raise CasemtError(f"{path} must hold keys and values, such as 'name: my-study'.")
    return content


def _blocks_in(annotation: Any) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for argument in get_args(annotation):
        yield from _blocks_in(argument)


def _keys_at(block: type[BaseModel], location: tuple[int | str, ...]) -> list[str]:
    for part in location:
        field = block.model_fields.get(str(part))
        block = next(_blocks_in(field.annotation), block) if field else block
    return [field.alias or name for name, field in block.model_fields.items()]


def _explain(block: type[BaseModel], error: Mapping[str, Any]) -> str:
    location = tuple(part for part in error["loc"] if part != "[key]")
    if location[-2:-1] and {"marian", "decoder"} & set(location[:-2]):
        location = location[:-1]  # the rest names a type that the value is not
        return f"{'.'.join(map(str, location))}: Give a number, a word, true, false or a list."
    if error["type"] == "extra_forbidden":
        problem = f"Unknown key. {suggest(str(location[-1]), _keys_at(block, location[:-1]))}"
    elif error["type"] == "missing":
        problem = "This key is required."
    elif error["type"] in ("model_type", "dict_type"):
        problem = f"Expected keys and values here, not {reprlib.repr(error['input'])}."
    elif error["type"] == "value_error":
        problem = str(error["ctx"]["error"])
    else:
        problem = f"{error['msg']}, not {reprlib.repr(error['input'])}."
    return f"{'.'.join(map(str, location))}: {problem}" if location else problem


def reject(what: str, problems: list[str]) -> CasemtError:
    listed = "\n".join(f"  {problem}" for problem in dict.fromkeys(problems))
    return CasemtError(f"{what} is not valid:\n{listed}")


def validate(block: type[B], content: Mapping[str, Any], what: str) -> B:
    try:
        return block.model_validate(content)
    except ValidationError as invalid:
        raise reject(what, [_explain(block, error) for error in invalid.errors()]) from None
