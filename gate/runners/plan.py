"""How a check is started so that its runners report each test, and the ways to arrange that."""

from __future__ import annotations

import re

from gate.record import Record

# Names the runners that a check is expected to start. Each probe removes it before a test runs.
WANTED = "GATE_RUNNERS"


class Plan(Record):
    command: str | list[str]
    env: dict[str, str]  # the whole environment
    scratch: str  # an empty folder, outside the project, for probes and their records
    # To be created in `scratch`. One that starts with `#!` must be made executable.
    files: dict[str, str] = {}

    @property
    def separator(self) -> str:
        """Of the entries of a search path."""
        return ";" if self.scratch[1:2] == ":" else ":"

    def with_probes(self, folder: str, *names: str) -> Plan:
        """Copy files from probes/ into a folder of `scratch`."""
        return self.but(files=self.files | {f"{folder}/{name}": _probe(name) for name in names})

    def with_search_path(self, variable: str, folder: str) -> Plan:
        entry, others = f"{self.scratch}/{folder}", self.env.get(variable, "")
        if entry in others:
            return self
        return self.with_variables(**{variable: self.separator.join(filter(None, [entry, others]))})

    def with_file(self, name: str, text: str) -> Plan:
        return self.but(files=self.files | {name: text})

    def with_python_probe(self, *names: str) -> Plan:
        plan = self.with_probes("python", "sitecustomize.py", "gate_python_probe.py", *names)
        if f"{self.scratch}/python" in self.env.get("PYTHONPATH", ""):
            return plan
        command = keep_on_python_path(self.command, f"{self.scratch}/python")
        return plan.with_search_path("PYTHONPATH", "python").but(command=command)

    def with_node_probe(self, *names: str) -> Plan:
        # Node's coverage, c8 and nyc all leave out what lies in a folder of this name.
        plan = self.with_probes("node_modules", "gate_node_probe.cjs", *names)
        preload = f"{self.scratch}/node_modules/gate_node_probe.cjs".replace('"', '\\"')
        options = self.env.get("NODE_OPTIONS", "")
        if preload in options:
            return plan
        options = f'{options} --require "{preload}"' if options else f'--require "{preload}"'
        return plan.with_variables(NODE_OPTIONS=options)

    def with_variables(self, **values: str) -> Plan:
        return self.but(env=self.env | values)

    def asking(self) -> Plan:
        """Let the probes that it has ask gate what to do, as a runner starts."""
        plan = self
        if "python/gate_python_probe.py" in self.files:
            plan = plan.with_probes("python", "gate_python_ask.py")
        if "node_modules/gate_node_probe.cjs" in self.files:
            plan = plan.with_probes("node_modules", "gate_node_ask.cjs")
        return plan

    def with_launcher(self, program: str) -> Plan:
        """Put a script in front of a program that cannot load a probe."""
        if self.scratch[1:2] == ":" or "PATH" not in self.env:  # Windows runs no such script
            return self
        plan = self.with_file(f"bin/{program}", _probe("launcher.sh"))
        return plan.with_search_path("PATH", "bin")


def _probe(name: str) -> str:
    from pkgutil import get_data

    return (get_data("gate.runners", f"probes/{name}") or b"").decode()


def keep_on_python_path(command: str | list[str], folder: str) -> str | list[str]:
    """`PYTHONPATH=src pytest` would drop the probe. Only a folder that needs no quotes is added."""
    if isinstance(command, list) or not re.fullmatch(r"[\w/.-]+", folder):
        return command
    assignment = (
        r"((?:^|&&|\|\||;)\s*(?:env |export )?(?:\w+=[\w/.:-]* +)*PYTHONPATH=)(?=[\w./$]|\"[^\"])"
    )
    return re.sub(assignment, rf"\g<1>{folder}:", command)
