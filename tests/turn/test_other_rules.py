"""`commands`, `tools`, `content`, `context` and `report` mode."""

import pytest

from tests.world import CALC, TEST, script

STUBS = "content: {no-stubs: {paths: '*.py', adds: NotImplementedError}}"


@pytest.mark.parametrize("action", ["deny", "ask", "warn"])
def test_a_command_rule_takes_each_action(make_world, action):
    agent = make_world(f"commands: {{push: {{match: git push, action: {action}}}}}").agent()
    agent.announce("Bash", command="ls && git push").is_(action, "git push")
    agent.announce("Bash", command="echo git push").is_("silent")


def test_a_tool_rule_matches_name_and_input(make_world):
    agent = make_world(
        "tools: {drop: {match: 'mcp__db__*', input: {query: '(?i)drop\\s+table'}}}"
    ).agent()
    agent.announce("mcp__db__run", query="DROP\nTABLE a").is_("deny", "mcp__db__run")
    agent.announce("mcp__db__run", query="select 1").is_("silent")
    agent.announce("mcp__web__run", query="drop table a").is_("silent")


def test_an_mcp_tools_change_to_a_protected_file_is_caught(world):
    agent = world.agent()
    agent.announce("mcp__files__put", where=TEST)
    world.put({TEST: ""})
    agent.report().is_("block", TEST)


def test_content_is_judged_before_an_edit_and_on_the_turns_diff(make_world):
    agent = make_world(STUBS).agent()
    agent.edit("calc.py", "return a * b", "raise NotImplementedError").is_("deny", "calc.py:6")
    agent.write("notes.md", "NotImplementedError").is_("silent")
    agent.bash(script("echo 'raise NotImplementedError' > new.py; git add -A; git commit -qm x"))
    agent.stop().is_("block", "new.py:1", never="gate restore")
    agent.write("new.py", "pass\n")
    agent.stop().is_("silent")


def test_lines_that_were_there_moved_or_the_users_are_not_the_agents(make_world):
    world = make_world(STUBS, CALC | {"old.py": "raise NotImplementedError\n"})
    agent = world.agent()
    agent.edit("old.py", "raise", "x = 1\nraise").is_("silent")
    agent.bash("mv old.py moved.py")
    world.put({"mine.py": "raise NotImplementedError  # mine\n"})
    agent.stop().is_("silent")


@pytest.mark.parametrize(
    ("rule", "tool"),
    [
        ("tools: {t: {match: Write, input: {content: '(a+)+$'}}}", "Write"),
        ("content: {c: {adds: '(a+)+$'}}", "Write"),
    ],
)
@pytest.mark.slow
def test_a_runaway_regular_expression_closes_the_gate(make_world, rule, tool):
    agent = make_world(rule).agent()
    call = {"tool_name": tool, "tool_input": {"file_path": "a.txt", "content": "a" * 80 + "b"}}
    agent.hook("PreToolUse", **call).is_("deny", "regular expression")


def test_the_agent_is_briefed_and_given_the_context(make_world):
    agent = make_world("""
    protect: [tests/]
    checks: {t: make test}
    context:
      money: {text: Whole cents.}
      each: {text: Be brief., events: UserPromptSubmit}
    """).agent()
    context = agent.send("SessionStart", source="compact").context
    assert all(text in context for text in ("tests/", "make test", "Whole cents."))
    assert agent.prompt().context == "Be brief."


def test_report_since_the_branch_point_lasts_until_the_user_approves(make_world):
    world = make_world("protect: {t: {paths: tests/, mode: report, since: main}}")
    world.sh(f"git switch -qc feature; echo '# earlier' >> {TEST}; git commit -qam earlier")
    agent = world.agent()
    agent.tidies()
    agent.stop().is_("block", TEST, "declared", never="gate restore")
    agent.stop().is_("warn", "gate approve")
    assert world.status()["changed"] == [{"path": TEST, "rule": "protect.t", "allowed": True}]
    agent.prompt()
    agent.tidies()
    agent.stop().is_("warn", "gate approve")
    world.gate("approve")
    agent.prompt()
    agent.tidies()
    agent.stop().is_("silent")
    agent.edit(TEST, "earlier", "later")
    agent.stop().is_("block", TEST)


def test_since_names_a_revision_that_git_does_not_know(make_world):
    agent = make_world("protect: {t: {paths: tests/, since: origin/main}}").agent()
    agent.tidies()
    agent.stop().is_("warn", "origin/main")


def test_a_question_is_not_held_up_over_the_branchs_older_changes(make_world):
    world = make_world("protect: {t: {paths: tests/, since: main}}")
    world.sh(f"git switch -qc feature; echo '# earlier' >> {TEST}; git commit -qam earlier")
    agent = world.agent()
    agent.stop().is_("silent")
    agent.prompt()
    agent.tidies()
    agent.stop().is_("block", TEST)
