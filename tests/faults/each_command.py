"""Runs the commands in a JSON list all at once, each in a fork of this process so that they share its imports.

Prints, for each, its exit status and its output.
"""

import json
import os
import sys
from importlib import import_module
from pathlib import Path

from chargewatch.cli.main import main

for slow in ("board.app", "chargewatch.runtime.service", "monitoring.alarms.monitor", "uvicorn", "worker.process"):
    import_module(slow)

children = {}
for number, command in enumerate(json.loads(sys.argv[1])):
    output = Path(f"output-{number}")
    if not (pid := os.fork()):
        with output.open("w") as file:
            os.dup2(file.fileno(), 1)
            os.dup2(file.fileno(), 2)
        sys.argv[1:] = command.split()
        main()
    children[command] = pid, output

ended = {command: os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]) for command, (pid, _) in children.items()}
print(json.dumps({command: [ended[command], output.read_text()] for command, (_, output) in children.items()}))
