"""Names that a package imports only when they are asked for (PEP 562)."""

from collections.abc import Callable
from importlib import import_module
from typing import Any


def on_demand(
    package: dict[str, Any], modules: dict[str, str], instead: dict[str, str] | None = None
) -> tuple[Callable[[str], Any], Callable[[], list[str]]]:
    """`__getattr__` and `__dir__`, from a package's globals and each module's names.

    `instead` says what to write in place of some names that the package does not have.
    """
    homes = {name: module for module, names in modules.items() for name in names.split()}

    def load(name: str) -> Any:
        if name not in homes:
            advice = f". Write {instead[name]}." if instead and name in instead else ""
            raise AttributeError(
                f"module {package['__name__']!r} has no attribute {name!r}{advice}"
            )
        package[name] = getattr(import_module(f".{homes[name]}", package["__name__"]), name)
        return package[name]

    return load, lambda: sorted({*package, *homes})
