"""Records the files in recorded/ anew: python -m tests.runners.record NEWER_NODE_BIN [NAME...]"""

import os
import re
import sys
import tempfile
from pathlib import Path

from tests.runners.live import NODE_MODULES, mended, run_check

RECORDED = Path(__file__).parent / "recorded"
PACKAGES = {"jest": "jest", "vitest": "vitest", "playwright": "@playwright/test"}
SOURCES = ("calc.*", "lib/calc.*", "src/**/Calc.*", "src/lib.rs")
NEWER_NODE = "node24"
# A file's name: the sample project, and a command that fails until `a - b` is mended.
COMMANDS = {
    "pytest": ("pytest", "python -m pytest --color=yes"),
    "pytest-quiet": ("pytest", "python -m pytest -q --tb=short"),
    "unittest": ("unittest", "python -m unittest"),
    "node20-tap": ("node", "node --test"),
    "node20-spec": ("node", "node --test --test-reporter=spec"),
    "node24-tap": ("node", "node --test --test-reporter=tap"),
    "node24-spec": ("node", "node --test"),
    "jest": ("jest", "jest"),
    "vitest": ("vitest", "vitest run"),
    "go": ("go", "go test ./..."),
    "go-json": ("go", "go test -json ./..."),
    "go-plain": ("go", "GOFLAGS= go test ./..."),
    "cargo": ("cargo", "cargo test --no-fail-fast"),
    "cargo-quiet": ("cargo", "cargo test -q --no-fail-fast"),
    "maven": ("maven", "mvn -B test"),
    "rspec": ("rspec", "rspec"),
    "minitest": ("minitest", "rake test"),
    "phpunit": ("phpunit", "phpunit"),
    "playwright": ("playwright", "playwright test"),
    "ctest": ("ctest", "cmake -B build >log && cmake --build build >log && ctest --test-dir build"),
    "junit-pytest": ("pytest", "python -m pytest --junitxml=r.xml >/dev/null; cat r.xml"),
    "junit-node": ("node", "node --test --test-reporter=junit"),
    "junit-vitest": ("vitest", "vitest run --reporter=junit"),
}


def scrubbed(output, root):
    for path, name in (
        (str(root)[1:], "project"),
        (NODE_MODULES[1:], "node_modules"),
        (sys.prefix, "/env"),
    ):
        output = output.replace(str(path), name)
    return re.sub(r'hostname="[^"]*"', 'hostname="host"', output)


def main(newer_node, *only):
    RECORDED.mkdir(exist_ok=True)
    for name, (sample, command) in COMMANDS.items():
        if only and name not in only:
            continue
        path = {"PATH": newer_node + os.pathsep + os.defpath} if NEWER_NODE in name else {}
        needs = [PACKAGES[sample]] if sample in PACKAGES else []
        with tempfile.TemporaryDirectory() as home:
            red = run_check(Path(home), command, sample=sample, needs=needs, env=path)
            (RECORDED / f"{name}.red.txt").write_text(scrubbed(red.output, red.root))
            for source in (path for glob in SOURCES for path in red.root.glob(glob)):
                source.write_text(mended(source.read_text().replace("a - b", "(a + b)")))
            green = run_check(Path(home), command, needs=needs, env=path)
            (RECORDED / f"{name}.green.txt").write_text(scrubbed(green.output, green.root))


if __name__ == "__main__":
    main(*sys.argv[1:])
