"""Puts a recording back on disk, as if the release had written it here a moment ago."""

import json
import re
import time
from binascii import crc32
from pathlib import Path

from tests.world import Agent, World

# The folder that the recorded files name, in place of any real one.
ROOT = "/tmp/gate-recording"
SESSION = "recorded-conversation"
VERSIONS = ("0.1.0", "0.2.0")
# What the recorded turn could see in a file that git ignores, and in its environment.
IN_IGNORED_FILE, IN_ENVIRONMENT = "recorded-file-credential", "recorded-variable-credential"
_TIME = re.compile(r"(?<![\w.-])\d{10}\.\d+")


def project_files(root):
    skipped = {".git", "__pycache__", ".pytest_cache"}
    found = (path for path in sorted(root.rglob("*")) if not skipped & set(path.parts))
    return {path.relative_to(root).as_posix(): path.read_text() for path in found if path.is_file()}


def _folder_name(root):
    """The release's name for a tree's state folder. The current code must look in the same one."""
    data = root.encode()
    return f"{root.rpartition('/')[2]}-{crc32(data):08x}{crc32(data[::-1]):08x}"


def _policy_key(version, sources):
    """The release's fingerprint of a policy, which depends on where the policy's files are."""
    text = repr((version, sources)).encode()
    return f"{crc32(text):08x}{len(text):x}"


class Recorded(World):
    """Only the paths and times in the files change, along with what is computed from them."""

    def __init__(self, base, version, name):
        self.version, self.recording = version, Path(__file__).with_name(version) / name
        self.scene = json.loads((self.recording / "project.json").read_text())
        super().__init__(base, "", self.scene["committed"])
        self.put(self.scene["uncommitted"])
        if (self.recording / "state").exists():
            self._put_state_back()

    def _put_state_back(self):
        trees = [f"{ROOT}/project", f"{ROOT}/side"]
        self._renamed = {
            _folder_name(tree): _folder_name(tree.replace(ROOT, str(self.base))) for tree in trees
        } | {ROOT: str(self.base)}
        self.folder = self.state / _folder_name(str(self.root))
        recorded = self.recording / "state" / _folder_name(trees[0])
        times = [_TIME.findall(path.read_text()) for path in recorded.glob("*.json")]
        self._delay = int(time.time() - max(float(each) for found in times for each in found))
        policy = (recorded / "policy.json").read_text().splitlines()[1]
        before, after = (json.loads(text)["good"]["sources"] for text in (policy, self.map(policy)))
        self._renamed[_policy_key(self.version, before)] = _policy_key(self.version, after)
        for path in filter(Path.is_file, (self.recording / "state").rglob("*")):
            target = self.state / self.map(path.relative_to(self.recording / "state").as_posix())
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_bytes(self._content(path))

    def _content(self, path):
        if path.suffix not in (".json", ".jsonl"):
            return path.read_bytes()
        text = self.map(path.read_text())
        if path.suffix == ".json":
            head, body = text.split("\n")
            text = json.dumps(json.loads(head) | {"checksum": crc32(body.encode())}) + f"\n{body}"
        return text.encode()

    def map(self, text):
        for old, new in self._renamed.items():
            text = text.replace(old, new)
        return _TIME.sub(lambda found: repr(float(found[0]) + self._delay), text)

    def recorded_status(self):
        return json.loads(self.map((self.recording / "status.json").read_text()))

    def resume(self):
        """The agent of the recorded turn."""
        agent = Agent(self, session_id=SESSION, prompt_id=self.scene["prompt_id"])
        agent.call = self.scene["last_call"]
        return agent
