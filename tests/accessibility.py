"""Prints the role and the name of each control that shows, as a screen reader gets them."""
import json
import sys
from collections.abc import Iterator
from typing import Any

import pyatspi

CONTROLS = {"push button", "toggle button", "check box", "radio button", "text", "entry", "combo box",
            "spin button", "slider", "page tab", "menu item"}


def list_controls(node: Any) -> Iterator[tuple[str, str]]:
    if not node or not node.getState().contains(pyatspi.STATE_VISIBLE):
        return
    if node.getRoleName() in CONTROLS:
        yield node.getRoleName(), node.name
    for child in node if node.getRoleName() != "tree table" else []:
        yield from list_controls(child)


json.dump([control for application in pyatspi.Registry.getDesktop(0) for window in application
           for control in list_controls(window)], sys.stdout)
