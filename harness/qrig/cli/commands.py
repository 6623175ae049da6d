"""The subcommands. Each is imported only when it is called, so that `qrig --help` is quick."""

import pkgutil
from typing import Any

import typer
from typer.core import TyperCommand, TyperGroup

from qrig.core.workload import Command, workloads

_OWN = {
    "run": Command("qrig.cli.run:run", "Build, measure and report a campaign."),
    "export": Command(
        "qrig.cli.export:export", "Write a run to standard output as CSV, one row for each sample."
    ),
    "report": Command(
        "qrig.cli.report:report", "Rewrite each run's report.html, summary.csv and pairs.csv."
    ),
    "compare": Command("qrig.cli.compare:compare", "Compare two runs, cell by cell."),
    "history": Command(
        "qrig.cli.history:history", "Show how each cell changed over many runs, and gate on it."
    ),
    "merge": Command("qrig.cli.merge:merge", "Make one run, with one report, from several."),
    "rerun": Command(
        "qrig.cli.rerun:rerun", "Measure a run's cells again with its seed, and compare the two."
    ),
    "new": Command("qrig.tools.lab.command:app", "Start a lab, or a benchmark, of your own."),
    "build": Command(
        "qrig.cli.build:build", "Build the server and the firmware, unless the cache has them."
    ),
    "flash": Command(
        "qrig.cli.flash:flash",
        "Build the agent, and flash it onto each board that does not run it already.",
    ),
    "doctor": Command(
        "qrig.cli.doctor:doctor",
        "Try the tools, sources and ports. Say what is missing and how to get it.",
    ),
    "sources": Command(
        "qrig.cli.sources:sources",
        "Fetch and patch wolfSSL and libcoap, and print their folders for a build of your own.",
    ),
    "boards": Command(
        "qrig.boards.zephyr.command:boards",
        "Find ESP32 boards, show each one's chip and MAC, and write a starter rig file.",
    ),
    "simulate": Command(
        "qrig.boards.zephyr.simulator.command:simulate",
        "Run simulated ESP32 boards on pseudo-terminals until Ctrl-C, to try the rig without any.",
    ),
    "relay": Command(
        "qrig.cli.relay:relay",
        "Relay UDP to a server over an imitated network, until Ctrl-C or SIGTERM.",
    ),
    "assess": Command(
        "qrig.tools.assess.command:assess",
        "Estimate min-entropy with the non-IID estimators of NIST SP 800-90B.",
    ),
    "profile": Command(
        "qrig.tools.profiling.command:profile",
        "Show where a sample's instructions and heap go, on the emulated board.",
    ),
    "energy": Command(
        "qrig.tools.energy.command:energy",
        "Add measured energy to a run from a power meter's trace, and rewrite its report.",
    ),
    "import": Command(
        "qrig.tools.importing.command:import_",
        "Make a run, with its report, from files that were measured elsewhere.",
    ),
}


def _loaded(name: str, command: Command) -> Any:
    parent, found = typer.Typer(add_completion=False), pkgutil.resolve_name(command.where)
    if isinstance(found, typer.Typer):
        parent.add_typer(found, name=name, help=found.info.help or command.summary)
    else:
        parent.command(name, help=command.summary)(found)
    return typer.main.get_group(parent).commands[name]


class Commands(TyperGroup):
    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        added = {name: each for w in workloads().values() for name, each in w.commands.items()}
        self._known = _OWN | {name: each for name, each in added.items() if name not in _OWN}
        # These are enough for the list in --help.
        self.commands = {
            name: TyperCommand(name, help=command.summary)
            for name, command in self._known.items()
            if " " not in name
        }

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        if args[0] in self.commands:
            self.commands[args[0]] = loaded = _loaded(args[0], self._known[args[0]])
            # A workload adds to a group with a name such as "new benchmark".
            for name, command in self._known.items():
                if (child := name.removeprefix(f"{args[0]} ")) != name:
                    loaded.commands[child] = _loaded(child, command)
        return super().resolve_command(ctx, args)
