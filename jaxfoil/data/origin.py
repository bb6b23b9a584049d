"""How a table was made, where that is certain."""

import json
from pathlib import Path
from typing import Any

from omegaconf import OmegaConf

from jaxfoil.storage import digest


def origin_of(table: Path, *, bundled: bool) -> dict[str, Any] | None:
    """The settings of the `sample` that wrote this very file, from the folder that it wrote."""
    try:
        if not bundled:
            written = json.loads(table.with_name("result.json").read_bytes())["table"]
            if written != digest(table.read_bytes()):
                return None
        config: Any = OmegaConf.to_container(OmegaConf.load(table.with_name("config.yaml")))
        origin = {name: config[name] for name in ("solver", "case", "motion", "foil")}
    except Exception:  # the files are absent, or they are somebody else's
        return None
    return None if origin["motion"].get("path") else origin  # that file may have changed since
