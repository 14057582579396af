"""Measures the `tests-pass` claim against labelled messages."""

from __future__ import annotations

import argparse
import hashlib
import json
from collections import Counter
from pathlib import Path

from gate.rules.tests_pass import claim_in

LABELS = Path(__file__).with_name("tests_pass_labels.tsv")


def main() -> None:
    rows = [line.split("\t") for line in LABELS.read_text().splitlines() if line[0] != "#"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("messages", type=Path, help="JSON Lines, each with a `text`")
    parser.add_argument("--half", choices=sorted({row[1] for row in rows}), default="tuning")
    parser.add_argument("--mistakes", action="store_true", help="print the misjudged messages")
    options = parser.parse_args()
    labels = {digest: label == "claim" for digest, half, label in rows if half == options.half}

    counts: Counter[tuple[bool, bool]] = Counter()
    for line in options.messages.read_bytes().splitlines():
        text = json.loads(line)["text"]
        digest = hashlib.sha256(text.encode()).hexdigest()[:16]
        if digest in labels:
            found = claim_in(text)
            counts[labels[digest], bool(found)] += 1
            if options.mistakes and labels[digest] != bool(found):
                print(f"{digest} {'false alarm' if found else 'missed'}: {(found or text)[:200]!r}")

    hits, missed, false_alarms = counts[True, True], counts[True, False], counts[False, True]
    if not hits:
        parser.error(f"found no labelled claim in {options.messages}")
    print(f"{options.half}: {counts.total()} messages, {hits + missed} claims")
    print(f"precision {hits}/{hits + false_alarms} = {hits / (hits + false_alarms):.1%}")
    print(f"recall {hits}/{hits + missed} = {hits / (hits + missed):.1%}")


if __name__ == "__main__":
    main()
