"""Writes the sample store of the current format: `PYTHONPATH=tests python tests/samples/make_store.py`."""

import base64
import shutil
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from rig.browser import User
from rig.chat import PipedHost
from rig.model import ScriptedModel, call, think
from tabhand_host.store.migrations import MIGRATIONS

with tempfile.TemporaryDirectory() as folder:
    user, model = User(Path(folder)), ScriptedModel()
    host = PipedHost(user)
    panel = host.panel()
    panel.use(model)
    panel.request("profile.change", instructions="Use metric units.")
    panel.open(new=True)
    file = panel.here("attachments.add", name="trains.csv", data=base64.b64encode(b"08:10,Tianjin\n").decode())
    model.script([think("Read it."), call("workspace_read_file", path=file["path"])], "At **08:10**.")
    panel.say("When does the train leave 北京?", attachments=[file], tab={"id": 1, "url": "https://rail.test/"})
    panel.ended(panel.here("chat.compact")["run"])
    model.script(call("ask_user", question="Which class?"))
    panel.send("Book it")
    panel.waiting()
    panel.here("chat.cancel")
    panel.ended(panel.here("chat.continue")["run"])
    panel.here("drafts.save", draft={"text": "And back again"})
    host.close()

    sample = Path(__file__).with_name(f"format-{len(MIGRATIONS)}")
    shutil.copytree(user.home.root / "sessions", sample / "sessions")
    (sample / "export.json").write_text(user.cli("session", "export", panel.session, "--json").stdout)
    with closing(sqlite3.connect(user.home.root / "tabhand.db")) as store:
        store.execute("VACUUM INTO ?", (str(sample / "tabhand.db"),))
