"""Checks that each folder of the library includes only the layers below it.

It also checks that a header user can reach every engine header that is installed.
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).parent.parent
INCLUDE = re.compile(r'^#include "((?:csl|engine|kernels)/[^"]+)"', re.M)

# From the bottom up. Folders in one layer may not include each other.
LAYERS = [
    ["csl/values"],
    ["csl/runtime", "csl/device"],
    ["csl/ops", "csl/c"],
    ["csl/interop", "csl/engine/core"],
    ["csl/engine/tile"],
    ["csl/engine/elementwise", "csl/engine/rows"],
    ["csl"],
    ["engine/core"],
    ["engine/tile", "engine/elementwise"],
    ["engine/chain", "engine/movement", "engine/indexing", "engine/rows", "engine/windows"],
    ["engine/row_chain"],
    ["kernels"],
    ["c"],
]
HEIGHTS = {folder: height for height, layer in enumerate(LAYERS) for folder in layer}


def folder_of(name: str) -> str:
    return next(str(folder) for folder in Path(name).parents if str(folder) in HEIGHTS)


def read_includes() -> dict[str, list[str]]:
    """Each file's includes. Files go by the names that they are included by."""
    return {
        str(path.relative_to(root)): INCLUDE.findall(path.read_text())
        for root in (ROOT / "include", ROOT / "src")
        for path in sorted(root.rglob("*"))
        if path.suffix in (".h", ".hpp", ".cuh", ".cpp", ".cu")
    }


def find_faults(includes: dict[str, list[str]]) -> Iterator[str]:
    for name, included in includes.items():
        for other in included:
            own, theirs = folder_of(name), folder_of(other)
            if own != theirs and HEIGHTS[theirs] >= HEIGHTS[own]:
                yield f"{name} includes {other}, which is not in a layer below it"

    reached = [name for name in includes if folder_of(name) == "csl"]
    for name in reached:
        reached += [other for other in includes[name] if other not in reached]
    for name in includes:
        if name.startswith("csl/engine/") and name not in reached:
            yield f"no public header reaches {name}; it belongs in src/engine"


if __name__ == "__main__":
    sys.exit("\n".join(find_faults(read_includes())) or None)
