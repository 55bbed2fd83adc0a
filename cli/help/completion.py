"""Writes the completions for bash, zsh and fish."""
import re
from collections.abc import Iterator
from shlex import quote

from usage import Option, Usage

# Events differ between machines, so the shell asks for them.
LIST_EVENTS = "sonde events | sed -n 's/^  \\([^ ][^ ]*\\).*/\\1/p'"


def takes_event(option: Option) -> bool:
    return option.value.startswith("EVENT")


def takes_folder(option: Option) -> bool:
    return "DIR" in option.value or option.value == "NEW"


def bash_value(option: Option) -> str:
    if takes_folder(option):
        return "_filedir -d"
    if takes_event(option):
        return f'words=$({LIST_EVENTS})'
    return "words=" + quote(" ".join(option.choices)) if option.choices else ":"


def bash(usage: Usage) -> Iterator[str]:
    yield from (
        "_sonde() {",
        "  local cur prev words cword split i",
        "  _init_completion -s -n : || return",
        "  local typed=(\"${words[@]}\") words=",
        "  if ((cword == 1)); then",
        "    words=" + quote(" ".join(command.name for command in usage.commands)),
        "    [[ $cur != -* ]] || words='--help --version'",
        "    [[ -z $cur ]] || _filedir -d",
        "  else case ${typed[1]} in")
    for command in usage.commands:
        valued = [option for option in command.options if option.value]
        yield f"  {command.name})"
        if command.runs_program:
            yield from (
                "    for ((i = 2; i <= cword; i++)); do case ${typed[i]} in",
                f"      {'|'.join(name for option in valued for name in option.names)}) ((i++)) ;;",
                "      --) ((i == cword)) || { _sonde_program $((i + 1)); return; } ;;",
                "      -*) ;;",
                "      *) _sonde_program $i; return ;;",
                "    esac; done")
        yield "    case $prev in"
        yield from (f"      {'|'.join(option.names)}) {bash_value(option)} ;;" for option in valued)
        names = quote(" ".join(option.names[-1] for option in command.options))
        yield from (f"      *) if [[ $cur == -* ]]; then words={names}; else _filedir -d; fi ;;",
                    "    esac ;;")
    yield from (
        "  *) _filedir -d ;;",
        "  esac; fi",
        '  mapfile -t -O ${#COMPREPLY[@]} COMPREPLY < <(compgen -W "$words" -- "$cur")',
        "}",
        "# Readline has split the words at = and : too.",
        "_sonde_program() {",
        "  local at=0 before",
        '  printf -v before %s "${typed[@]:0:$1}"',
        "  while [[ $before ]] && ((at < COMP_CWORD)); do before=${before:${#COMP_WORDS[at++]}}; done",
        "  _command_offset $at",
        "}",
        "complete -F _sonde sonde")


def zsh_option(option: Option) -> Iterator[str]:
    action = ("_files -/" if takes_folder(option) else "_sonde_events" if takes_event(option) else
              f"({' '.join(option.choices)})" if option.choices else " ")
    text, value = (re.sub(r"[]\\:[]", r"\\\g<0>", part) for part in (option.text, option.value))
    for name in option.names:
        joint = "" if not value else "=" if name.startswith("--") else "+"
        yield quote(f"*{name}{joint}[{text}]" + (value and f":{value}:{action}"))


def zsh(usage: Usage) -> Iterator[str]:
    names = " ".join(quote(f"{command.name}:{command.text}") for command in usage.commands)
    yield from (
        "#compdef sonde",
        f"_sonde_events() {{ compadd \"$@\" -- $({LIST_EVENTS}) }}",
        f"local -a subcommands=({names})",
        "if ((CURRENT == 2)); then",
        "  _describe command subcommands || _files -/",
        "  return",
        "fi",
        "shift words; ((CURRENT--))",
        "case $words[1] in")
    for command in usage.commands:
        options = " ".join(spec for option in command.options for spec in zsh_option(option))
        yield (f"{command.name}) _arguments -S " +
               (f"-A '-*' {options} '*:::program:_normal' ;;" if command.runs_program else
                f"{options} '*:run:_files -/' ;;"))
    yield from ("*) _files -/ ;;", "esac")


def fish(usage: Usage) -> Iterator[str]:
    for command in usage.commands:
        yield f"complete -c sonde -n __fish_use_subcommand -a {command.name} -d {quote(command.text)}"
        start = f"complete -c sonde -n '__fish_seen_subcommand_from {command.name}'"
        if command.runs_program:
            yield start + " -a '(__fish_complete_command)'"
        for option in command.options:
            names = " ".join(f"-l {name[2:]}" if name.startswith("--") else f"-s {name[1:]}"
                             for name in option.names)
            values = ("(__fish_complete_directories)" if takes_folder(option) else
                      f"({LIST_EVENTS})" if takes_event(option) else " ".join(option.choices))
            yield (f"{start} {names} -d {quote(option.text)}" +
                   (option.value and f" -x -a {quote(values)}"))
