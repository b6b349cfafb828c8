"""Each module here has an `attach(host)`, which registers one feature's methods and tools."""

import importlib
import pkgutil

from tabhand_host.host import Host


def attach_all(host: Host) -> None:
    for module in pkgutil.iter_modules(__path__):
        importlib.import_module(f"{__name__}.{module.name}").attach(host)
