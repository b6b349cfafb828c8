import pytest

from rig.browser import User
from rig.chat import PipedHost


@pytest.fixture(scope="session")
def piped_host(tmp_path_factory):
    host = PipedHost(User(tmp_path_factory.mktemp("piped")))
    yield host
    host.close()


@pytest.fixture
def panel(piped_host, model):
    """A panel of the shared host, on a new chat with `model`."""
    panel = piped_host.panel()
    panel.use(model)
    panel.open(new=True)
    yield panel
    panel.here("sessions.delete")
    panel.close()


@pytest.fixture
def make_host(user):
    hosts = []

    def make(profile="piped", **popen):
        hosts.append(PipedHost(user, profile, **popen))
        return hosts[-1]

    yield make
    for host in hosts:
        host.close()
