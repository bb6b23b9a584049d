"""From Hydra's configuration to checked, frozen dataclasses."""

import dataclasses
import math
import re
from collections.abc import Generator, Mapping
from contextlib import contextmanager
from functools import cache
from typing import Annotated, Any, Literal, Union, get_args, get_origin, get_type_hints

from hydra import compose, initialize_config_dir
from hydra.core.override_parser.types import Quote, QuotedString
from hydra.errors import HydraException
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from jaxfoil.limits import InputError
from jaxfoil.storage import PACKAGE

# A wheel carries conf/ inside the package; a checkout has it at the top.
CONF = PACKAGE / "conf" if (PACKAGE / "conf").is_dir() else PACKAGE.parent / "conf"
CONFIG_ERRORS = (HydraException, OmegaConfBaseException)


def read_settings[T](kind: type[T], values: Any, prefix: str = "") -> T:
    """Build a dataclass from nested mappings, checking each value against its annotation."""
    if isinstance(values, DictConfig):
        values = OmegaConf.to_container(values, resolve=True, throw_on_missing=True)
    hints, required = _fields(kind)
    if not isinstance(values, dict):
        example = f"{prefix}{next(iter(hints))}"
        raise InputError(f"{prefix[:-1]}={values}: this is a group of settings, such as {example}.")
    if unknown := sorted(map(str, values.keys() - hints.keys())):
        raise _unknown(prefix + unknown[0])
    if missing := sorted(required - values.keys()):
        raise InputError(f"The setting {prefix}{missing[0]} is missing.")
    given = (name for name in hints if name in values)
    return kind(**{name: _read(hints[name], values[name], prefix + name) for name in given})


@cache
def _fields(kind: Any) -> tuple[dict[str, Any], set[str]]:
    required = {x.name for x in dataclasses.fields(kind) if x.default is dataclasses.MISSING}
    return get_type_hints(kind, include_extras=True), required


def _read(hint: Any, value: Any, key: str) -> Any:
    options = get_args(hint) if get_origin(hint) is Union else (hint,)
    if len(options) > 1 and all(map(dataclasses.is_dataclass, options)):
        return read_settings(_named(options, value, key), value, f"{key}.")
    for option in options:
        if dataclasses.is_dataclass(option) and (value is not None or len(options) == 1):
            return read_settings(option, value, f"{key}.")
        # A single value stands for a list of one, unless the setting takes it as it is.
        taken_whole = isinstance(value, str | None) and type(value) in options
        if get_origin(option) is tuple and not taken_whole:
            items = value if isinstance(value, list) else [value]
            return tuple(_read(get_args(option)[0], item, key) for item in items)
        base, *limits = get_args(option) if get_origin(option) is Annotated else (option,)
        if _is_a(base, value) and all(limit.admits(value) for limit in limits):
            return base(value) if base in (int, float, str) else value
    shown = "null" if value is None else value
    raise InputError(f"{key}={shown}: must be {', or '.join(map(_describe, options))}.")


def _named(kinds: tuple[Any, ...], values: Any, key: str) -> Any:
    """The dataclass whose `name` the values give."""
    by_name = {get_args(_fields(kind)[0]["name"])[0]: kind for kind in kinds}
    name = values.get("name") if isinstance(values, dict) else values
    if str(name) not in by_name:
        raise InputError(f"{key}={name}: must be {' or '.join(by_name)}.")
    return by_name[name]


def _is_a(kind: Any, value: Any) -> bool:
    number = type(value) is int or (type(value) is float and math.isfinite(value))
    if get_origin(kind) is Literal:
        return value in get_args(kind)
    if kind in (float, int):
        return number and (kind is float or value == int(value))
    # Hydra reads a name such as 2027 as a number.
    return value != "" and (type(value) is kind or (kind is str and type(value) is int))


def _describe(hint: Any) -> str:
    if get_origin(hint) is Annotated:
        base, limits = get_args(hint)
        return f"{_describe(base)} {limits}"
    if get_origin(hint) is Literal:
        return " or ".join(map(str, get_args(hint)))
    if hint is str:
        return "text (not empty, and in quotes if it reads as a number)"
    names = {float: "a number", int: "a whole number", bool: "true or false"}
    return names.get(hint, "null" if hint is type(None) else "a list")


def _unknown(key: str) -> InputError:
    if key.startswith("cluster."):
        return InputError(f"{key} needs cluster=slurm, and must be a key in cluster/slurm.yaml.")
    return InputError(f"{key} is not a setting. Run the command with --help to list them.")


def explain(error: Exception) -> InputError:
    """Hydra's complaint as one message. Its advice to add an unknown key with + would not help."""
    if unknown := re.match("Could not override '(.*?)'", str(error)):
        return _unknown(unknown[1])
    return InputError(" ".join(str(error).split("Config search path:")[0].split()))


@contextmanager
def composing() -> Generator[None]:
    """Within this, Hydra's `compose` reads our conf/ and its errors are ours."""
    try:
        with initialize_config_dir(str(CONF)):
            yield
    except CONFIG_ERRORS as error:
        raise explain(error) from None


def compose_settings[T](kind: type[T], command: str, overrides: Mapping[str, Any]) -> T:
    """A command's settings from Python: {"reward": {"beta": 5}} means reward.beta=5."""
    with composing():
        return read_settings(kind, compose(command, as_overrides(overrides)))


def as_overrides(overrides: Mapping[str, Any]) -> list[str]:
    return [f"{key}={as_text(value)}" for key, value in flattened(overrides).items()]


def flattened(values: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """Nested mappings as one, by dotted key."""
    flat = {}
    for key, value in values.items():
        is_group = isinstance(value, Mapping) and value
        flat |= flattened(value, f"{prefix}{key}.") if is_group else {f"{prefix}{key}": value}
    return flat


def nested(values: Mapping[str, Any]) -> dict[str, Any]:
    tree = {}
    for key, value in values.items():
        *parents, name = key.split(".")
        branch = tree
        for parent in parents:
            branch = branch.setdefault(parent, {})
        branch[name] = value
    return tree


def as_text(value: Any) -> str:
    if hasattr(value, "tolist"):  # NumPy's arrays and scalars
        value = value.tolist()
    if isinstance(value, Mapping):
        return f"{{{','.join(f'{key}:{as_text(each)}' for key, each in value.items())}}}"
    if isinstance(value, list | tuple):
        return f"[{','.join(map(as_text, value))}]"
    if value is None or isinstance(value, int | float):
        return "null" if value is None else repr(value)
    if re.fullmatch(r"(?ai)(?!(null|true|false|inf|nan)$)[a-z/][\w/.-]*", str(value)):
        return str(value)
    return QuotedString(str(value), Quote.single).with_quotes()
