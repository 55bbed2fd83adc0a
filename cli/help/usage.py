"""Reads what `sonde --help` and each `sonde COMMAND --help` print."""
import os
import re
import subprocess
from dataclasses import dataclass, field


@dataclass
class Option:
    names: list[str]  # The long one is last.
    value: str  # Such as DIR. Empty for a switch.
    text: str
    choices: list[str] = field(default_factory=list)


@dataclass
class Command:
    name: str
    text: str
    synopses: list[str]
    description: str
    options: list[Option]
    paragraphs: list[str]  # All the rest.

    @property
    def runs_program(self) -> bool:
        return any("PROGRAM" in synopsis for synopsis in self.synopses)


@dataclass
class Usage:
    version: str
    top: Command
    commands: list[Command]


def table(paragraph: str) -> list[list[str]]:
    """The rows below a heading, each as a term and its text."""
    return [(re.split(r" {2,}", line.strip(), maxsplit=1) + [""])[:2]
            for line in paragraph.splitlines()[1:]]


def listed_words(text: str) -> list[str]:
    """Of "a (the default), b or c". Other text lists none."""
    words = re.split(r",? or |[,;] ", text.replace(" (the default)", "").removesuffix(", or see below"))
    return words if all(re.fullmatch(r"[a-z-]+", word) for word in words) else []


def read_option(term: str, text: str, paragraphs: list[str]) -> Option:
    names, _, value = term.partition("=")
    option = Option(names.split(", "), value, text, listed_words(text) if value else [])
    # A table that is named after the value lists its choices, and "also" the formats of each.
    for paragraph in paragraphs if "see below" in text else []:
        for row_term, row_text in table(paragraph):
            if paragraph.startswith(value.title() + "s:"):
                option.choices += listed_words(row_term)
            elif value == "FORMAT":
                option.choices += listed_words(row_text.partition("also ")[2])
    option.choices = list(dict.fromkeys(option.choices))
    return option


def ask(program: str, *words: str) -> str:
    return subprocess.check_output([program, *words], encoding="utf-8",
                                   env=os.environ | {"LC_ALL": "C.UTF-8", "LANGUAGE": ""}).strip()


def read_command(name: str, text: str, printed: str) -> Command:
    usage, description, *rest = printed.split("\n\n")
    tables = [paragraph for paragraph in rest if re.match(r".*Options:\n", paragraph)]
    paragraphs = [paragraph for paragraph in rest if paragraph not in tables]
    options = [read_option(term, meaning, paragraphs)
               for paragraph in reversed(tables) for term, meaning in table(paragraph)]
    return Command(name, text, [line.strip() for line in usage.splitlines()[1:]], description, options,
                   paragraphs)


def read_usage(program: str) -> Usage:
    top = read_command("", "", ask(program, "--help"))
    return Usage(ask(program, "--version"), top,
                 [read_command(name, text, ask(program, name, "--help"))
                  for name, text in table(top.paragraphs[0])])
