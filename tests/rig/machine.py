"""Stand-ins for other computers: a home, a root folder and a registry, all under one temporary folder."""

from tabhand_host.install.machine import Machine


class FakeRegistry(dict):
    def put(self, key, value):
        self[key] = value

    def remove(self, key):
        self.pop(key, None)


def fake_machine(folder, system, **variables):
    registry = FakeRegistry() if system == "windows" else None
    return Machine(system, folder / "user", {"PATH": str(folder / "bin"), **variables}, registry, folder / "root")


def put_program(file, script="exit 0"):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(f"#!/bin/sh\n{script}\n")
    file.chmod(0o755)
    return file
