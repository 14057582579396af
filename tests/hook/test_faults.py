"""Faults around the hook process, its state and the files that it looks at."""

import json
import os
import random
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from gate.tracking import prune
from tests.programs import is_alive
from tests.world import CALC, QUICK, TEST, WEAKEN, Reply, script

HOOK = [sys.executable, "-m", "gate", "hook"]
WRITE = {"tool_name": "Write", "tool_input": {"file_path": "calc.py", "content": ""}}
# Runs the hook, and dies without warning at its Nth step that touches the state.
DYING = """
import os, sys
from gate.__main__ import main
left = int(sys.argv.pop())
def count(frame, event, _):
    global left
    is_io = frame.f_code.co_filename.endswith(("files.py", "store.py", "journal.py"))
    if event == "c_return" and is_io:
        left -= 1
        if left < 0:
            os.kill(os.getpid(), 9)
sys.setprofile(count)
main()
"""


def start(world, agent, **options):
    pipe = subprocess.PIPE
    return subprocess.Popen(HOOK, cwd=world.root, env=agent.env, stdin=pipe, stdout=pipe, **options)


def limited(world, agent, limit, size, stdin):
    code = f"import resource; resource.setrlimit(resource.{limit}, ({size}, {size}))"
    code += "; from gate.__main__ import main; main()"
    done = world.run([sys.executable, "-c", code, "hook"], env=agent.env, stdin=stdin)
    assert (done.returncode, done.stderr) == (0, "")
    return Reply(json.loads(done.stdout or "{}"))


def folder_of(world):
    [folder] = world.state.iterdir()
    return folder


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.slow
def test_hooks_killed_while_they_write_never_come_to_trust_a_tampered_file(world, seed):
    chance, agent, deaths = random.Random(seed), world.agent(), 0
    for number in range(12):
        agent.announce("Bash", command="./tamper")
        world.put({TEST: f"# tampered {number}\n"})
        for event in (agent.event("PostToolUse", **agent.call), agent.event("Stop")):
            argv = [sys.executable, "-c", DYING, "hook", str(chance.randrange(160))]
            deaths += world.run(argv, env=agent.env, stdin=event).returncode == -signal.SIGKILL
            if "PostToolUse" in event:
                agent.report()
    assert deaths > 8
    assert not list(world.state.rglob("*.damaged"))
    assert world.status()["changed"][0]["path"] == TEST
    world.gate("restore")
    assert world.text(TEST) == CALC[TEST]


@pytest.mark.slow
def test_32_hooks_at_once_lose_no_count(make_world):
    world = make_world(QUICK + "loop: {max_blocks: 7, max_stalls: 99}")
    agent = world.agent()
    agent.breaks()
    denied = {"tool_name": "Write", "tool_input": {"file_path": TEST}}
    with ThreadPoolExecutor(32) as pool:
        denials = list(pool.map(lambda _: agent.hook("PreToolUse", **denied), range(32)))
        stops = list(pool.map(lambda _: agent.hook("Stop").decision, range(32)))
    assert {reply.decision for reply in denials} == {"deny"}
    assert sorted(stops) == ["block"] * 7 + ["warn"] * 25
    report = world.status()
    assert (len(report["denials"]), report["rounds"]) == (32, 7)


def test_two_conversations_keep_their_own_counts_and_one_trusted_state(world):
    one, other = world.agent(), world.agent()
    other.announce("Bash", command="./build")
    one.bash(WEAKEN).is_("block")
    other.report().is_("silent")
    one.gives_up()
    other.breaks()
    other.gives_up()
    world.gate("restore")
    assert world.text(TEST) == CALC[TEST]


def test_a_full_state_folder_denies_changes_and_tells_the_user(world):
    agent = world.agent()
    limited(world, agent, "RLIMIT_FSIZE", 0, agent.event("PreToolUse", **WRITE)).is_(
        "deny", "too large"
    )
    limited(world, agent, "RLIMIT_FSIZE", 0, agent.event("Stop")).is_("warn", "could not check")
    agent.breaks()
    agent.stop().is_("block", never="damaged")


def test_a_state_folder_that_cannot_be_written(world):
    # Root ignores permissions, so a file stands where the folder should be.
    world.state.write_text("")
    agent = world.agent()
    agent.hook("PreToolUse", **WRITE).is_("deny", str(world.state))
    agent.announce("Read", file_path="calc.py").is_("warn")
    agent.stop().is_("warn", "could not check this turn")


@pytest.mark.parametrize("name", ["ledger.json", "talk-*.json", "store.sqlite", "*"])
@pytest.mark.parametrize("harm", ["delete", "garble", "empty"])
def test_state_lost_in_mid_turn_is_told_and_the_check_still_runs(world, name, harm):
    agent = world.agent()
    agent.breaks()
    for path in folder_of(world).glob(name):
        if harm == "delete":
            path.unlink()
        else:
            path.write_bytes(b"\xffgarbage" * 999 * (harm == "garble"))
    agent.stop().is_("block", "Check tests failed")
    agent.mends()
    agent.stop().is_("warn", "missing or damaged")
    agent.prompt()
    agent.tidies()
    agent.stop().is_("silent")


def test_state_from_a_newer_gate_is_left_alone(world):
    agent = world.agent()
    path = folder_of(world) / "ledger.json"
    newer = path.read_text().replace('"version": 1', '"version": 2')
    path.write_text(newer)
    agent.bash("make").is_("deny", "newer gate")
    agent.stop().is_("warn", "newer gate")
    assert path.read_text() == newer


def test_the_state_is_private_and_outside_the_tree(world):
    agent = world.agent()
    agent.tidies()
    agent.stop()
    assert folder_of(world).stat().st_mode & 0o077 == 0
    assert world.sh("git status --porcelain --ignored") == " M calc.py\n"


def test_sigterm_stops_the_check_and_tells_the_user(make_world):
    world = make_world("""checks: {c: 'echo $$ > "$SCRATCH/pid"; exec sleep 100'}""")
    agent, pid = world.agent(), world.base / "pid"
    agent.tidies()
    with start(world, agent) as hook:
        hook.stdin.write(agent.event("Stop").encode())
        hook.stdin.close()
        while hook.poll() is None and not (pid.exists() and pid.read_text()):
            time.sleep(0.02)
        hook.terminate()
        Reply(json.load(hook.stdout)).is_("warn", "client stopped it")
    assert (hook.returncode, is_alive(int(pid.read_text()))) == (0, False)
    assert not world.status()["resolved"]


@pytest.mark.slow
def test_stdin_that_never_closes_is_still_answered(world):
    agent = world.agent()
    with start(world, agent) as hook:
        call = {"tool_name": "Write", "tool_input": {"file_path": TEST}}
        hook.stdin.write(agent.event("PreToolUse", **call).encode())
        hook.stdin.flush()
        Reply(json.load(hook.stdout)).is_("deny", "is protected")


@pytest.mark.slow
def test_an_event_past_the_limit_is_refused_under_a_memory_cap(world):
    agent = world.agent()
    event = agent.event("PreToolUse", tool_name="Write", tool_input={"content": "x" * 150 * 2**20})
    limited(world, agent, "RLIMIT_AS", 140 * 2**20, event).is_("deny", "limit of 16 MB")


def test_a_fault_in_gate_fails_closed(world, monkeypatch):
    agent = world.agent()
    monkeypatch.setattr("gate.rules.coverage.Coverage.is_watched", lambda *_: 1 / 0)
    agent.write("calc.py", "").is_("deny", "ZeroDivisionError")
    world.put({"new.py": ""})
    agent.stop().is_("warn", "could not check this turn")


ODD = r"""
truncate -s 2G tests/huge.bin; mkfifo tests/pipe pipe; ln -s loop tests/loop; ln -s .. tests/up
echo x > tests/unreadable; chmod 0 tests/unreadable
echo x > $'tests/new\nline'; echo x > $'tests/caf\xe9'; echo x > tests/é.txt
git init -q ../lib; echo x > ../lib/a; git -C ../lib add a; git -C ../lib commit -qm a
git -c protocol.file.allow=always submodule add -q ../lib tests/lib
"""


@pytest.mark.parametrize("locale", ["C.UTF-8", "C"])
def test_odd_files_are_neither_in_the_way_nor_a_way_round(world, locale):
    world.sh(ODD)
    world.env |= {"LC_ALL": locale, "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    agent = world.agent()
    agent.tidies()
    agent.hook("Stop").is_("silent")
    agent.hook("PreToolUse", tool_name="Write", tool_input={"file_path": "tests/é.txt"}).is_(
        "deny", "é"
    )
    call = {"tool_name": "Bash", "tool_input": {"command": "./tamper"}, "tool_use_id": "1"}
    agent.hook("PreToolUse", **call)
    world.sh(
        'for name in tests/new* tests/caf* tests/lib/a tests/huge.bin; do echo y >> "$name"; done'
    )
    agent.hook("PostToolUse", **call).is_("block", "new\\nline", "caf?", "tests/lib/a", "huge.bin")
    done = world.gate("restore")
    assert (done.returncode, "Could not restore tests/huge.bin" in done.stdout) == (1, True)
    assert world.sh("cat tests/new* tests/caf* tests/lib/a") == "x\n" * 3


def test_secrets_and_escapes_reach_neither_the_journal_nor_the_log(make_world):
    policy = r"""
    protect: {t: tests/, env: {paths: .env, secret: true}}
    checks: {c: 'printf "\033]0;title\007\033[2J"; cut -d= -f2 .env; false'}
    """
    world = make_world(policy, CALC | {".env": "DATABASE=s3cr3t-value\n"})
    agent = world.agent()
    agent.bash(f"API_TOKEN=abc123xyz curl -H 'Authorization: Bearer zzz999zzz' -o {TEST} \x1b[31m")
    agent.write("tests/\x1b[2Jx.py", "password: in-content")
    agent.tidies()
    agent.gives_up()
    journal = (folder_of(world) / "journal.jsonl").read_text()
    for text in (journal, world.gate("log").stdout, world.gate("status").stdout):
        assert "curl" in text
        for leak in ("abc123xyz", "zzz999zzz", "s3cr3t", "in-content", "\x1b", "\\u001b"):
            assert leak not in text


def test_old_state_is_pruned_and_what_is_held_is_kept(world):
    old = world.agent()
    for _ in range(5):
        old.prompt()
        old.write("big.txt", os.urandom(300_000).hex())
        old.stop()
    agent, folder = world.agent(), folder_of(world)
    agent.bash(script(f"echo > {TEST}"))
    before = (folder / "store.sqlite").stat().st_size
    long_ago = time.time() - (prune.KEEP_DAYS + 1) * prune.DAY
    [stale] = [p for p in folder.glob("talk-*") if old.fields["session_id"] in p.read_text()]
    for path in (stale, folder / "pruned"):
        os.utime(path, (long_ago, long_ago))
    world.agent()
    assert not stale.exists()
    assert (folder / "store.sqlite").stat().st_size < before / 3
    agent.stop().is_("block", TEST)
    world.gate("restore")
    assert world.text(TEST) == CALC[TEST]
