"""Usage: generate.py SONDE MAN_PAGE BASH ZSH FISH

Makes the man page and the shells' completions from the command's own help.
"""
import os
import sys
import time
from pathlib import Path

import completion
import manual
from usage import read_usage

usage = read_usage(sys.argv[1])
texts = (manual.write(usage, float(os.environ.get("SOURCE_DATE_EPOCH", time.time()))),
         completion.bash(usage), completion.zsh(usage), completion.fish(usage))
for path, lines in zip(sys.argv[2:], texts):
    Path(path).write_text("\n".join(lines) + "\n", encoding="utf-8")
