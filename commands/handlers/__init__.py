"""One function for each command. Every module here is loaded, so a new one needs no entry anywhere."""

from importlib import import_module
from pkgutil import walk_packages

for _module in walk_packages(__path__, f"{__name__}."):
    import_module(_module.name)
