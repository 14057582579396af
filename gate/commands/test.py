"""Play a policy's own test cases: `policy.test.yaml` beside `policy.yaml`.

Each case is one call or a whole turn, with the decision that it expects. Turns are played on a
temporary copy of the project. Checks run for real unless the case gives their result; a shell
command in a case is judged and never run. Exits 1 if a case fails.
"""

from __future__ import annotations

import argparse
import os
import textwrap
from xml.etree import ElementTree

from gate.cases.play import Played, play_suite
from gate.cases.suite import CaseSuite, find, read_suite
from gate.errors import GateError
from gate.lint.output import as_text
from gate.text import listing, one_line, plain
from gate.workspace import locate


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "paths",
        nargs="*",
        metavar="PATH",
        help="cases, policies or folders (default: the project's)",
    )
    parser.add_argument("-v", "--verbose", action="store_true", help="print each event and reply")
    parser.add_argument("--junit", metavar="FILE", help="also write the results as JUnit XML")
    parser.add_argument("--strict", action="store_true", help="exit 1 if no case reaches a rule")


def run(options: argparse.Namespace) -> int:
    _, own_policy = locate.find_policy(os.getcwd()) or ("", "")
    places = options.paths or [own_policy or "."]
    files = [os.path.relpath(file) for place in places for file in find(place)]
    if not files:
        raise GateError("found no cases. Those for policy.yaml go in policy.test.yaml, beside it.")
    results: dict[str, list[Played]] = {}
    unreached: dict[str, list[str]] = {}
    for file in dict.fromkeys(files):
        suite = read_suite(file)
        if isinstance(suite, CaseSuite):
            results[file] = _play(file, suite, options.verbose)
            reached = set().union(*(played.reached for played in results[file]))
            rules = unreached.get(suite.policy_path, suite.rules())
            unreached[suite.policy_path] = [rule for rule in rules if rule not in reached]
        else:
            print(as_text(suite, colour=False))
            results[file] = [Played("the file loads", 1, "\n".join(map(str, suite)), set(), 0)]
    for policy, rules in unreached.items():
        if rules:
            print(f"No case reached, in {one_line(os.path.relpath(policy))}: {listing(rules, 100)}")
    if options.junit:
        _write_junit(options.junit, results)
    problems = [played.problem for cases in results.values() for played in cases]
    print(f"{problems.count('')} passed, {len(problems) - problems.count('')} failed")
    return int(any(problems) or (options.strict and any(unreached.values())))


def _play(file: str, suite: CaseSuite, is_verbose: bool) -> list[Played]:
    def show(event: str, reply: str) -> None:
        print(f"  > {event}\n  < {reply}")

    results = []
    for played in play_suite(suite, show if is_verbose else None):
        label = "FAILED" if played.problem else "ok"
        print(f"{label:7}{one_line(file)}:{played.line}: {one_line(played.name)}", flush=True)
        if played.problem:
            print(textwrap.indent(plain(played.problem), " " * 7))
        results.append(played)
    return results


def _write_junit(path: str, results: dict[str, list[Played]]) -> None:
    top = ElementTree.Element("testsuites")
    for file, cases in results.items():
        name, failures = one_line(file), sum(bool(played.problem) for played in cases)
        suite = ElementTree.SubElement(
            top, "testsuite", name=name, tests=str(len(cases)), failures=str(failures)
        )
        for played in cases:
            case = ElementTree.SubElement(
                suite, "testcase", name=one_line(played.name), classname=name, file=name,
                line=str(played.line), time=f"{played.seconds:.3f}",
            )  # fmt: skip
            if text := plain(played.problem):
                ElementTree.SubElement(case, "failure", message=text.partition("\n")[0]).text = text
    os.makedirs(os.path.dirname(os.path.abspath(path)), exist_ok=True)
    ElementTree.ElementTree(top).write(path, encoding="utf-8", xml_declaration=True)
