"""What a row of the clients' table holds."""

from __future__ import annotations

from gate.record import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gate.event import Abilities


class Client(Record):
    name: str  # of its folder, and for `gate init --client`
    title: str
    abilities: Abilities
    events: dict[str, str]  # the client's events that gate registers, each with gate's name for it
    default_timeout: int  # the seconds that it gives a hook whose entry names none
    # Those of `events` that an earlier gate did not register. Settings without them are valid.
    later_events: tuple[str, ...] = ()
    other_events: tuple[str, ...] = ()  # beyond `hook_events.OTHER_EVENTS`
    program: str = ""
    oldest_version: tuple[int, ...] = ()  # an older one lets a call through if gate cannot start
    tested_version: str = ""  # the version that gate's tests run; "" if they cannot run it
    project_variable: str = ""  # it gives hooks the project's folder in this variable
    process_variable: str = ""  # it gives hooks the id of its own process in this variable
    shell_variable: str = ""  # it sets this variable for the agent's commands
    # It gives SessionStart a file in this variable, and runs its text before each command.
    shell_file_variable: str = ""
    # Settings files, relative to the project. `gate init` writes the first.
    project_files: tuple[str, ...] = ()
    has_own_hooks: bool = True  # False if its settings only decide which others' hooks it runs
    local_file: str = ""  # for one user's settings in one project
    # The folder of the user's own settings: relative to the home, and as a variable moves it.
    user_folder: str = ""
    user_folder_variable: str = ""
    user_files: tuple[str, ...] = ()  # `gate init --user` writes the first
    signs: tuple[str, ...] = ()  # other files that show that a project uses it
    also_loads: tuple[str, ...] = ()  # other clients, whose hooks in the project it runs too
    loads_only_with: dict[str, str] = {}  # the setting that one of those needs, for the manual
    merges_twins: bool = False  # it runs identical commands once
    shows_progress: bool = False  # it shows a line that a hook prints while it is still working
    shows_notices: str = "yes"  # in words, for the manual

    @property
    def files_in_project(self) -> list[str]:
        """The shared settings and the local ones, relative to the project."""
        return [name for name in (*self.project_files, self.local_file) if name]
