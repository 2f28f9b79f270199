"""Hold a result against the types from which its documentation is generated."""

from typing import Any, Literal, get_args, get_origin, is_typeddict

from ansible_collections.gpuproof.core.plugins.module_utils._model.result_types import Result

from tools.returns import fields_of


def departures(value, kind=Result, path="result"):
    """Yield each place where the value is not what the documentation promises."""
    origin = get_origin(kind) or kind
    if origin is Any:
        return
    if origin is Literal:
        if value not in get_args(kind):
            yield f"{path} is {value!r}"
    elif not isinstance(value, dict if is_typeddict(kind) else (int, float) if kind is float else origin):
        yield f"{path} is {type(value).__name__}"
    elif origin is list:
        for item in value:
            yield from departures(item, get_args(kind)[0], f"{path}[]")
    elif is_typeddict(kind):
        fields = fields_of(kind)
        for name, item in value.items():
            if name not in fields:
                yield f"{path}.{name} is not documented"
            elif item is not None or not fields[name].optional:
                yield from departures(item, fields[name].kind, f"{path}.{name}")
