"""Workflows: saving, replaying, repairing and scheduling them, and how a replay finds its targets in a page."""

from typing import Literal

from tabhand_core.protocol.base import Method, Nothing, Role, Wire
from tabhand_core.protocol.chat import InSession, Outcome, Receipt, SessionFile
from tabhand_core.protocol.outline import Numbered, Numbering
from tabhand_core.protocol.records import SessionId
from tabhand_core.protocol.sites import Grant

Verdict = Literal["skip", "send"]


class WorkflowName(Wire):
    name: str


class ScheduleView(Wire):
    cron: str
    meaning: str  # in words
    due: float  # seconds since the epoch
    profile: str
    values: dict[str, str]


class WorkflowView(WorkflowName):
    file: str
    description: str = ""
    steps: int = 0
    parameters: dict[str, str] = {}  # with their defaults
    built_in: bool = False
    fault: str = ""  # why its file cannot be used
    schedules: list[ScheduleView] = []


class WorkflowList(Wire):
    workflows: list[WorkflowView]


class SaveWorkflow(WorkflowName, InSession):
    run: str = ""  # none means the last
    replace: bool = False


class SavedWorkflow(Wire):
    workflow: WorkflowView
    notes: list[str]  # what the user should know before replaying it


class WorkflowText(WorkflowName):
    text: str


class Filling(WorkflowName):
    values: dict[str, str] = {}


class Replaying(Filling):
    rows: str = ""  # a table: a command's absolute path, or else a path in the session
    columns: dict[str, str] = {}  # by parameter, where its name is not its column's
    unknown: Verdict | None = None  # for rows that were begun and not seen to end; none asks
    repeated: Verdict | None = None  # for rows that a finished run has sent; none asks


class StartReplay(Replaying, InSession):
    pass


class FromCommand(Wire):
    interactive: bool = False  # the caller has a terminal, which answers `waiting.ask`


class RunReplay(Replaying, FromCommand):
    pass


class Mending(FromCommand):
    session: SessionId


class TableFor(WorkflowName, SessionFile):
    pass


class TableFit(Wire):
    header: list[str]
    rows: int
    columns: dict[str, str]  # by parameter
    notes: list[str]


class ReplayState(Wire):
    """Of a session's last replay."""

    name: str = ""
    step: int | None = None  # where it stopped
    rows: bool = False
    repaired: bool = False  # the assistant has since completed a run


class Permit(Wire):
    grant: Grant
    text: str


class Permits(Wire):
    permits: list[Permit]


class NewSchedule(Filling, FromCommand):
    cron: str
    approved: list[Grant] = []  # what a panel has shown with its form; from a command it counts for nothing


LIST_WORKFLOWS = Method("workflows.list", Nothing, WorkflowList, Role.PANEL)
SAVE_WORKFLOW = Method("workflows.save", SaveWorkflow, SavedWorkflow, Role.PANEL)
READ_WORKFLOW = Method("workflows.read", WorkflowName, WorkflowText, Role.PANEL)
WRITE_WORKFLOW = Method("workflows.write", WorkflowText, WorkflowList, Role.PANEL)
REMOVE_WORKFLOW = Method("workflows.remove", WorkflowName, WorkflowList, Role.PANEL)
FIT_TABLE = Method("workflows.table", TableFor, TableFit, Role.PANEL)
START_REPLAY = Method("workflows.start", StartReplay, Receipt, Role.PANEL)
REPLAY_STATE = Method("workflows.state", InSession, ReplayState, Role.PANEL)
REPLAY_AGAIN = Method("workflows.again", InSession, Receipt, Role.PANEL)
LIST_PERMITS = Method("workflows.permits", Filling, Permits, Role.PANEL)  # those that it still lacks
UNSCHEDULE = Method("workflows.unschedule", WorkflowName, WorkflowList, Role.PANEL)
SCHEDULE = Method("workflows.schedule", NewSchedule, ScheduleView, Role.PANEL | Role.COMMAND)
RUN_REPLAY = Method("workflows.run", RunReplay, Outcome, Role.COMMAND)  # cancelled if the caller leaves
# A command is answered when the run has ended, and a panel when it has begun.
REPAIR = Method("workflows.repair", Mending, Outcome, Role.PANEL | Role.COMMAND)
KEEP_REPAIR = Method("workflows.keep", Mending, Outcome, Role.PANEL | Role.COMMAND)


class Sought(Wire):
    """Its texts are regular expressions for the whole, whatever the case."""

    role: str
    name: str
    context: str | None = None
    group: str | None = None
    word: str = ""  # one that the name holds


class Seek(Numbered):
    target: Sought | None = None


class NamedFrame(Wire):
    key: int
    name: str


class Sightings(Numbering):
    count: int
    ref: str | None  # if there is just one
    frames: list[NamedFrame]
    sign_in: bool  # the page asks for a password or a one-time code


SEEK = Method("page.seek", Seek, Sightings, Role.HOST)
