"""What the project ships and documents stays true to the loader."""

import re
import runpy
import textwrap
from pathlib import Path

import pytest
import yaml

from gate.cli import run
from gate.policy.json_schema import json_schema
from gate.policy.load import load, pack_names

ROOT = Path(__file__).parents[2]
FENCE = re.compile(r"^ *```yaml\n(.*?)^ *```", re.M | re.S)
FENCED = {
    f"{page.name}-{number}": textwrap.dedent(text)
    for page in (ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md")))
    for number, text in enumerate(FENCE.findall(page.read_text(encoding="utf-8")), 1)
}
PACKS = [
    path for path in sorted((ROOT / "policies").glob("*.yaml")) if ".test" not in path.suffixes
]


@pytest.mark.parametrize("name", FENCED)
def test_a_policy_in_the_docs_has_no_errors(name):
    data = FENCED[name].encode()
    result = load(name, lambda path: data if path.endswith(name) else None)
    assert list(map(str, result.diagnostics)) == []


@pytest.mark.parametrize("path", PACKS, ids=lambda path: path.name)
def test_a_shipped_pack_has_no_errors(path):
    assert list(map(str, load(str(path)).diagnostics)) == []


def test_a_file_of_test_cases_is_not_a_pack(tmp_path, monkeypatch):
    for name in ("go.yaml", "go.test.yaml", "rust.test.yaml"):
        (tmp_path / name).touch()
    monkeypatch.setattr("gate.policy.load.packs_folder", lambda: str(tmp_path))
    assert pack_names() == ["go"]


def test_the_pre_commit_hook_takes_policies_and_not_their_test_cases():
    hook, _ = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_bytes())
    policies = ["policy.yaml", ".claude/policy.yml"]
    others = ["policy.test.yaml", "policies/go.test.yaml", "network-policy.yaml"]
    others += ["k8s/policy.yaml", "policy.yaml.bak"]
    assert [path for path in policies + others if re.search(hook["files"], path)] == policies


def test_the_generated_docs_are_current():
    files = runpy.run_path(str(ROOT / "tools" / "generate_docs.py"))["generated"]()
    stale = [path.name for path, text in files.items() if path.read_text(encoding="utf-8") != text]
    assert stale == [], "run: python tools/generate_docs.py"


def test_gate_schema_prints_the_checked_in_schema(capsys):
    assert run(["schema"]) == 0
    assert capsys.readouterr().out == (ROOT / "docs/policy.schema.json").read_text(encoding="utf-8")


def test_every_key_has_a_description():
    schema = json_schema()
    models = [schema, *schema["$defs"].values()]
    keys = [each for model in models for each in model.get("properties", {}).items()]
    assert [key for key, definition in keys if not definition.get("description")] == []


def test_every_link_in_the_docs_leads_somewhere():
    def anchors(page):
        headings = re.findall(r"(?m)^#+ (.*)", page.read_text(encoding="utf-8"))
        return {re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings}

    broken = []
    for page in (ROOT / "README.md", ROOT / "CHANGELOG.md", *(ROOT / "docs").glob("*.md")):
        for file, anchor in re.findall(r"\]\(([\w./-]*)#?([\w-]*)\)", page.read_text("utf-8")):
            target = page.parent / file if file else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append((page.name, file, anchor))
    assert broken == []
