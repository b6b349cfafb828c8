from tabhand_core.workspace.tools import Workspace
from tabhand_host.documents import text_of
from tabhand_host.host import Host


def attach(host: Host) -> None:
    host.toolbox.add(*Workspace(text_of).tools())
