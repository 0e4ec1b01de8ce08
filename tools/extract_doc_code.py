"""Gathers the code of one language from Markdown pages into a file that the tests compile.

A fenced block that has a namespace or a main() stands as it is. Any other is the body of a function
that test/docs/context.h declares, as is inline code of the form `csl::...;`, which is C++.
"""

import argparse
import re
from collections.abc import Iterator
from pathlib import Path

INCLUDE = re.compile(r"^#include .*", re.M)


def find_code(page: Path, language: str) -> Iterator[tuple[int, str]]:
    text = page.read_text(encoding="utf-8")
    found = list(re.finditer(rf"^ *```{language}\n(.*?)^ *```", text, re.M | re.S))
    if language == "cpp":
        found += re.finditer(r"`(csl::[^`\n]*;)`", text)
    for match in found:
        yield text.count("\n", 0, match.start(1)) + 1, re.sub(r"(?m)^ +", "", match[1])


def gather(pages: list[Path], language: str) -> Iterator[str]:
    yield '#include "context.h"'
    pieces = [(page, *piece) for page in pages for piece in find_code(page, language)]
    yield from (include for *_, code in pieces for include in INCLUDE.findall(code))
    for number, (page, line, code) in enumerate(pieces):
        located = f'#line {line} "{page}"\n{INCLUDE.sub("", code)}'
        if re.search(r"^(namespace|int main)\b", code, re.M):
            yield located
        else:
            yield f"DOC_FUNCTION({language}_{number}) {{\n{located}\n}}"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("language", choices=["c", "cpp", "cuda"])
    parser.add_argument("output", type=Path)
    parser.add_argument("pages", type=Path, nargs="+")
    arguments = parser.parse_args()
    lines = gather(arguments.pages, arguments.language)
    arguments.output.write_text("\n".join(lines) + "\n", encoding="utf-8")
