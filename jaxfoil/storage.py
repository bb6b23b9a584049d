"""Content keys, atomic writes and the user's cache."""

import hashlib
import json
import logging
import secrets
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import platformdirs
import safetensors.numpy

PACKAGE = Path(__file__).parent
FORMAT_VERSION = 1  # of result.json and of the saved models

type Arrays = Mapping[str, np.ndarray]


def digest(*parts: Any) -> str:
    """A key for plain data, arrays and bytes."""

    def content_digest(part: np.ndarray | bytes) -> list[Any]:
        array = np.frombuffer(part, np.uint8) if isinstance(part, bytes) else part
        return [array.shape, array.dtype.str, hashlib.sha256(array.tobytes()).hexdigest()]

    text = json.dumps(parts, sort_keys=True, default=content_digest)
    return hashlib.sha256(text.encode()).hexdigest()[:24]


@cache
def code_digest(*folders: str) -> str:
    """A key for the source under these subpackages: no change to it can meet a stale result."""
    files = sorted(file for folder in folders for file in (PACKAGE / folder).rglob("*.py"))
    return digest([file.read_text(encoding="utf-8") for file in files])


def write_atomically(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{secrets.token_hex(4)}")
    try:
        partial.write_bytes(content)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def pack(arrays: Arrays, notes: Mapping[str, Any]) -> bytes:
    """Arrays and their JSON description as one safetensors file."""
    contiguous = {name: np.ascontiguousarray(array) for name, array in arrays.items()}
    described = json.dumps({"format_version": FORMAT_VERSION, **notes})
    return safetensors.numpy.save(contiguous, metadata={"jaxfoil": described})


def unpack(path: Path) -> tuple[dict[str, np.ndarray], dict[str, Any]]:
    with safetensors.safe_open(path, framework="numpy") as file:
        names = file.keys()
        arrays = {name: file.get_tensor(name) for name in names}
        return arrays, json.loads(file.metadata()["jaxfoil"])


def cache_folder() -> Path:
    return platformdirs.user_cache_path("jaxfoil")


def recall(kind: str, key: str) -> tuple[dict[str, np.ndarray], dict[str, Any]] | None:
    """A cached entry, or None if it is missing or damaged."""
    try:
        arrays, notes = unpack(cache_folder() / kind / f"{key}.safetensors")
        intact = notes["checksum"] == digest(key, arrays, notes["content"])
    except OSError, ValueError, KeyError, TypeError, safetensors.SafetensorError:
        return None
    return (arrays, notes["content"]) if intact else None


def remember(kind: str, key: str, arrays: Arrays, content: Mapping[str, Any]) -> None:
    notes = {"content": content, "checksum": digest(key, dict(arrays), content)}
    try:
        write_atomically(cache_folder() / kind / f"{key}.safetensors", pack(arrays, notes))
    except OSError as error:  # the result is still good; only the next run loses by it
        logging.getLogger("jaxfoil").warning("Could not write to the cache: %s", error)
