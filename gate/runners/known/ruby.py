"""What Ruby's runners share: the probe, and Bundler."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gate.runners.folder import Folder
    from gate.runners.plan import Plan

_PRELOAD = "-rgate_ruby_probe"


def instrument(plan: Plan) -> Plan:
    """RUBYOPT cannot hold a path with a space, so the probe is found through RUBYLIB."""
    options = plan.env.get("RUBYOPT", "")
    if _PRELOAD in options:
        return plan
    plan = plan.with_probes("ruby", "gate_ruby_probe.rb").with_search_path("RUBYLIB", "ruby")
    # Spring's server would outlive the probe, or have been started without it.
    return plan.with_variables(RUBYOPT=f"{options} {_PRELOAD}".lstrip(), DISABLE_SPRING="1")


def bundled(folder: Folder, command: str) -> str:
    """A system's own packages may bring the runner without Bundler."""
    is_bare = not folder.has_program("bundle") and folder.has_program(command.split()[0])
    needs_bundler = folder.has_here_or_at_root("Gemfile") and not is_bare
    return f"bundle exec {command}" if needs_bundler else command
