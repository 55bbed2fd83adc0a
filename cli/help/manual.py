"""Writes the man page."""
import re
import time
from collections.abc import Iterator

from usage import Command, Usage, table


def escape(text: str) -> str:
    text = text.replace("\\", r"\e").replace("-", r"\-").replace("'", r"\(aq").replace("~", r"\(ti")
    text = re.sub(r"[^\0-\x7f]", lambda found: rf"\[u{ord(found[0]):04X}]", text.replace("…", "..."))
    return re.sub(r"(?m)^\.", r"\\&.", text)


def entry(term: str, text: str) -> str:
    return f".TP\n\\fB{escape(term)}\\fR\n{escape(text)}"


def paragraph_lines(paragraph: str) -> Iterator[str]:
    heading, *lines = paragraph.splitlines()
    yield ".PP"
    if not heading.endswith(":"):
        yield escape(paragraph)
    elif heading.startswith("Example"):
        yield from (escape(heading), ".EX", *map(escape, lines), ".EE", ".nh")
    else:
        yield escape(heading)
        yield from (entry(term, text) for term, text in table(paragraph))


def command_lines(command: Command) -> Iterator[str]:
    yield escape(command.description)
    for option in command.options:
        yield entry(", ".join(option.names) + (option.value and "=" + option.value), option.text)
    for paragraph in command.paragraphs:
        yield from paragraph_lines(paragraph)


def synopsis(command: Command) -> str:
    return "\n.br\n".join(f"\\fB{escape(line)}\\fR" for line in command.synopses)


def write(usage: Usage, made: float) -> Iterator[str]:
    summary = usage.top.description.rstrip(".")
    yield f'.TH SONDE 1 {time.strftime("%Y-%m-%d", time.gmtime(made))} "{usage.version}"'
    yield from (".nh", ".ad l", ".SH NAME", r"sonde \- " + escape(summary[0].lower() + summary[1:]))
    yield from (".SH SYNOPSIS", synopsis(usage.top), ".SH DESCRIPTION", *command_lines(usage.top))
    for command in usage.commands:
        yield from (f".SH {command.name.upper()}", synopsis(command), ".PP", *command_lines(command))
