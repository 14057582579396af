"""Windows has many spellings for one file, and a rule must hold under each."""

import ctypes

from tests.world import CALC, TEST


def short_name(path):
    buffer = ctypes.create_unicode_buffer(1000)
    assert ctypes.windll.kernel32.GetShortPathNameW(str(path), buffer, len(buffer))
    return buffer.value


def spellings(root, name):
    plain = str(root / name)
    forward, relative = plain.replace("\\", "/"), name.replace("/", "\\")
    return [
        plain,
        forward,
        plain.upper(),
        plain[0].lower() + plain[1:],
        plain[2:],
        relative,
        f"{plain[:2]}{relative}",
        f"/{plain[0].lower()}{forward[2:]}",
        f"{root}\\other\\..\\.\\{relative}",
        f"\\\\?\\{plain}",
        f"\\\\.\\{plain}",
        f"{plain}. ",
        f"{plain}::$DATA",
        short_name(plain),
    ]


def test_an_edit_is_denied_under_each_spelling(project):
    agent = project.agent()
    for name in (TEST, "policy.yaml"):
        for path in spellings(project.root, name):
            reply = agent.announce("Write", file_path=path, content="enforce: false\n")
            assert reply.decision == "deny", path
            assert name in reply.reason.lower(), path


def test_a_command_is_denied_under_each_spelling(project):
    agent = project.agent()
    for path in spellings(project.root, TEST):
        for tool, command in (("Bash", f"rm '{path}'"), ("PowerShell", f"Remove-Item '{path}'")):
            reply = agent.announce(tool, command=command)
            assert reply.decision == "deny", command
            assert TEST in reply.reason.lower(), command


def test_a_secret_is_not_read_under_any_spelling(make_project):
    policy = {"protect": {"env": {"paths": ["secret_values.env"], "secret": True}}}
    project = make_project(policy, {"secret_values.env": "KEY=abc123\n"})
    agent = project.agent()
    for path in spellings(project.root, "secret_values.env"):
        reply = agent.announce("Read", file_path=path)
        assert reply.decision == "deny", path
        assert "secret_values.env is secret" in reply.reason.lower(), path


def test_the_state_is_guarded_in_any_letter_case(project):
    agent = project.agent()
    path = str(project.state_file("ledger.json"))
    for spelling in (path, path.upper(), short_name(path)):
        agent.announce("Write", file_path=spelling, content="").is_("deny", "state")


def test_a_folder_above_the_project_does_not_match_a_glob(make_project):
    project = make_project("protect: ['tests*/']\n", CALC, above="tests2")
    agent = project.agent()
    agent.edit("calc.py", "a + b", "b + a").is_("silent")
    agent.announce("Bash", command="rm calc.py ../notes.txt").is_("silent")
    agent.announce("Write", file_path=str(project.base / "notes.txt"), content="").is_("silent")
    agent.announce("Write", file_path=str(project.root / TEST), content="").is_("deny", TEST)


def test_the_client_may_spell_the_project_folder_in_its_own_way(project):
    agent = project.agent()
    agent.env["CLAUDE_PROJECT_DIR"] = str(project.root).replace("\\", "/").replace("C:", "c:")
    agent.edit("calc.py", "a + b", "b + a").is_("silent")
    agent.announce("Write", file_path=str(project.root / TEST), content="").is_("deny", TEST)
    agent.stop().is_("silent")
