"""Parsing YAML within limits, and without its guesses where a schema asks for text.

YAML alone reads `2024_03` as 202403, `1.10` as 1.1, `no` as false and `2024-03-01` as a date.
"""

from collections.abc import Iterable, Iterator
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

import yaml
from pydantic import BaseModel

MAX_BYTES = 1_000_000
_MAX_DEPTH = 50
_MAX_VALUES = 100_000
_TAG = "tag:yaml.org,2002:"
_KEPT = ("str", "null", "merge")
_GUESSED = ("int", "float", "bool")


def _alternatives(annotations: Iterable[Any]) -> Iterator[Any]:
    """The types that the annotations allow, with unions opened."""
    for annotation in annotations:
        origin, arguments = get_origin(annotation), get_args(annotation)
        if origin is Annotated:
            yield from _alternatives(arguments[:1])
        elif origin in (Union, UnionType):
            yield from _alternatives(arguments)
        elif origin is Literal:
            yield from map(type, arguments)
        elif origin in (list, tuple):  # one item may stand for a list
            yield from _alternatives(arguments[:1])
        elif annotation is not NoneType:
            yield annotation


def _under(key: str, types: list[Any]) -> Iterator[Any]:
    """The annotations of a key's value, in a mapping of one of these types."""
    for kind in types:
        if get_origin(kind) is dict:
            yield get_args(kind)[1]
        elif isinstance(kind, type) and issubclass(kind, BaseModel):
            fields = kind.model_fields.items()
            yield from (field.annotation for name, field in fields if key == (field.alias or name))


def _refusal(problem: str, mark: Any) -> yaml.MarkedYAMLError:
    return yaml.MarkedYAMLError(problem=problem, problem_mark=mark)


class _Loader(yaml.SafeLoader):
    depth = values = characters = 0

    def compose_node(self, parent: Any, index: Any) -> Any:
        self.depth += 1
        if self.depth > _MAX_DEPTH:
            raise _refusal(f"values are nested more than {_MAX_DEPTH} deep", self.get_mark())
        node = super().compose_node(parent, index)
        self.depth -= 1
        return node

    def construct_object(self, node: yaml.Node, deep: bool = False) -> Any:
        try:
            return super().construct_object(node, deep)
        except (ValueError, LookupError) as error:
            problem = f"'{node.value[:40]}' is no {node.tag.removeprefix(_TAG)}"
            raise _refusal(problem, node.start_mark) from error

    def typed(self, node: yaml.Node, types: list[Any], depth: int = 0) -> yaml.Node:
        """A copy of the node with its aliases written out, and its text tagged as text."""
        self.values += 1
        self.characters += len(node.value)
        if depth > _MAX_DEPTH or self.values > _MAX_VALUES or self.characters > 2 * MAX_BYTES:
            problem = f"with its aliases written out, it exceeds {_MAX_VALUES:,} values or 2 MB"
            raise _refusal(problem, node.start_mark)
        tag, value = node.tag, node.value
        if isinstance(node, yaml.MappingNode):
            value = list(self._entries(node, types, depth + 1))
        elif isinstance(node, yaml.SequenceNode):
            value = [self.typed(item, types, depth + 1) for item in value]
        elif (kind := tag.removeprefix(_TAG)) not in _KEPT:
            wants_text = str in types and not any(other in types for other in (int, float, bool))
            tag = _TAG + "str" if wants_text or kind not in _GUESSED else tag
        return type(node)(tag, value, node.start_mark, node.end_mark)

    def _entries(
        self, node: yaml.MappingNode, types: list[Any], depth: int
    ) -> Iterator[tuple[yaml.Node, yaml.Node]]:
        seen = set()
        for key, value in node.value:
            if key.tag == _TAG + "merge":
                yield key, self.typed(value, types, depth)
                continue
            if not isinstance(key, yaml.ScalarNode):
                raise _refusal("a key must be a name", key.start_mark)
            if key.value in seen:  # it would silently replace a corpus or a whole pair
                raise _refusal(f"the key '{key.value}' is given twice", key.start_mark)
            seen.add(key.value)
            value_types = list(_alternatives(_under(key.value, types)))
            yield yaml.ScalarNode(_TAG + "str", key.value), self.typed(value, value_types, depth)


def parse(text: str, schema: type[BaseModel]) -> Any:
    """The YAML document's content. Raises `yaml.YAMLError`."""
    loader = _Loader(text)
    root = loader.get_single_node()
    return root and loader.construct_document(loader.typed(root, [schema]))
