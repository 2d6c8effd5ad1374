#!/usr/bin/env python3
"""Writes a seeded corpus of made-up LLVM text sample profiles, shaped like real ones.

FOLDER/libraries/NAME/DAY.txt.gz has one profile per library and day. FOLDER/field.afdo.xz covers
all libraries, and holds a group of functions that the linker folded. FOLDER/bench.afdo.bz2 covers
the first library and a harness. The defaults made configs/corpus.
"""

import argparse
import bz2
import gzip
import lzma
import random
from dataclasses import dataclass
from pathlib import Path

LIBRARIES = ["render", "network", "storage", "audio", "crypto", "layout", "script", "input"]
CLASSES = ["Buffer", "Cache", "Decoder", "Index", "Parser", "Pool", "Queue", "Scheduler", "Table"]
METHODS = ["append", "commit", "find", "flush", "hash", "insert", "next", "read", "resize", "write"]
FOLDED_FUNCTIONS = 120


@dataclass
class Code:
    """The shape of a function, which stays the same from one profile to the next."""

    name: str
    lines: dict[tuple[int, int], list[str]]
    inlinees: dict[int, "Code"]


def mangle(*scopes: str) -> str:
    return "_ZN" + "".join(f"{len(scope)}{scope}" for scope in scopes) + "Ev"


def make_code(rng: random.Random, name: str, names: list[str], depth: int = 0) -> Code:
    lines = {
        (rng.randrange(30), rng.choice([0, 0, 0, 1, 2])): rng.sample(names, rng.choice([0, 0, 0, 0, 1, 2]))
        for _ in range(rng.randint(1, 8 if depth == 0 else 3))
    }
    inlinees = {
        rng.randrange(30): make_code(rng, rng.choice(names), names, depth + 1)
        for _ in range(rng.choice([0, 0, 1, 2]) if depth < 5 else 0)
    }
    return Code(name, lines, inlinees)


def make_library(rng: random.Random, library: str, functions: int) -> list[Code]:
    """The functions, from the hottest to the coldest."""
    pairs = [(owner, method) for owner in CLASSES for method in METHODS]
    rng.shuffle(pairs)
    names = []
    for index in range(functions):
        variant, pair = divmod(index, len(pairs))
        names.append(mangle(library, pairs[pair][0] + str(variant or ""), pairs[pair][1]))
    return [make_code(rng, name, names) for name in names]


def sample_body(rng: random.Random, code: Code, heat: float, depth: int) -> tuple[int, str]:
    """The total and the indented lines of one run of `code`."""
    indent, total, text = " " * depth, 0, ""
    for (line, discriminator), targets in sorted(code.lines.items()):
        count = int(heat * rng.random()) if rng.random() < 0.8 else 0
        calls = "".join(f" {target}:{count // len(targets)}" for target in sorted(targets))
        text += f"{indent}{line}{f'.{discriminator}' if discriminator else ''}: {count}{calls}\n"
        total += count
    for line, inlinee in sorted(code.inlinees.items()):
        inner_total, inner_text = sample_body(rng, inlinee, heat / 2, depth + 1)
        text += f"{indent}{line}: {inlinee.name}:{inner_total}\n{inner_text}"
        total += inner_total
    return total, text


def sample(rng: random.Random, library: list[Code], heat: float) -> str:
    """One profile: heat falls steeply with rank, and some functions are never seen."""
    parts = []
    for rank, code in enumerate(library, start=1):
        if rank <= 10 or rng.random() < 0.8:
            total, body = sample_body(rng, code, heat / rank**1.3, 1)
            parts.append(f"{code.name}:{total}:{total // 20}\n{body}")
    return "".join(parts)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--libraries", type=int, default=3, choices=range(1, len(LIBRARIES) + 1))
    parser.add_argument("--days", type=int, default=3, help="profiles per library")
    parser.add_argument("--functions", type=int, default=150, help="functions per library")
    args = parser.parse_args()

    rng = random.Random(args.seed)
    libraries = {name: make_library(rng, name, args.functions) for name in LIBRARIES[: args.libraries]}
    heats = {name: 1e7 / 8**index for index, name in enumerate(libraries)}
    for name, library in libraries.items():
        folder = args.folder / "libraries" / name
        folder.mkdir(parents=True, exist_ok=True)
        for day in range(1, args.days + 1):
            text = sample(rng, library, heats[name])
            (folder / f"day-{day:03}.txt.gz").write_bytes(gzip.compress(text.encode(), mtime=0))

    field = "".join(sample(rng, library, heats[name]) for name, library in libraries.items())
    for index in range(FOLDED_FUNCTIONS):
        field += f"{mangle('base', f'Holder{index}', 'release')}:90000:45000\n 0: 45000\n 1: 45000\n"
    (args.folder / "field.afdo.xz").write_bytes(lzma.compress(field.encode()))
    harness = make_library(rng, "harness", args.functions // 3 + 2)
    bench = sample(rng, libraries[LIBRARIES[0]], 4e6) + sample(rng, harness, 1e6)
    (args.folder / "bench.afdo.bz2").write_bytes(bz2.compress(bench.encode()))


if __name__ == "__main__":
    main()
