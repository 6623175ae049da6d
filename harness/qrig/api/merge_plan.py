"""Deciding which boards of several runs are one board, with one set of builds and conditions."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from qrig.campaign.keys import planners
from qrig.core.errors import InputError
from qrig.report.description import description_of
from qrig.store.manifest import UNREACHED, BoardRecord, Manifest, Part

# Two of these agree if no key that both have differs. A run has keys only for what it used.
_Conditions = dict[str, Any]
_OF_THE_RUN_ALONE = {"images", "ran_beside_others", "flashes", "faults", "given_up"}


def _agree(one: _Conditions, other: _Conditions) -> bool:
    return all(one[key] == other[key] for key in one.keys() & other.keys())


def _settings(manifest: Manifest, workload: str) -> Iterator[tuple[str, object]]:
    """All that a workload's figures depend on, but for the board."""
    planner = planners().get(workload)
    keys = set(planner.model_fields if planner else manifest.campaign) | {"timeout_s"}
    for key in keys - {"matrix", *description_of(workload).choosing_keys}:
        yield key, manifest.campaign.get(key)
    for table in planner.rig_tables if planner else ():
        yield f"rig {table}", manifest.rig.get(table)
    yield "qrig", manifest.qrig
    yield from ((f"library {name}", each) for name, each in manifest.libraries.items())
    yield from ((f"network {name}", each) for name, each in manifest.networks.items())
    yield from ((f"detail {key}", v) for key, v in manifest.details.get(workload, {}).items())
    if server := manifest.server:
        yield "server build", server.image and server.image.build_id
        facts = server.model_dump(exclude={"image"}, exclude_none=True)
        yield from ((f"server {key}", value) for key, value in facts.items())


def _of_board(part: Part, name: str) -> _Conditions:
    record = part.manifest.boards[name]
    found: _Conditions = record.model_dump(exclude=_OF_THE_RUN_ALONE, exclude_none=True)
    if record.machine == UNREACHED:
        del found["machine"]
    found["rig"] = part.manifest.rig.get("boards", {}).get(name)
    for key, image in record.images.items():
        found[f"image {key}"] = image.sha256 or image.build_id
        # Images that hold different algorithms still have to be built alike, to be ranked.
        found[f"tools {key.partition('/')[0]}"] = image.compiler, image.zephyr, image.sanitized
    for cell in part.manifest.cells:
        if cell.board == name:
            found[f"settings {cell.kind.workload}"] = part.settings[cell.kind.workload]
            own = record.image_of(cell)
            found[f"image of {cell.name}"] = own and own.build_id
    return found


def _joined(first: BoardRecord, later: BoardRecord) -> BoardRecord:
    known = later if first.machine == UNREACHED else first
    return known.model_copy(
        update={
            "images": later.images | first.images,
            "ran_beside_others": first.ran_beside_others or later.ran_beside_others,
            "flashes": first.flashes + later.flashes,
            "faults": [*first.faults, *later.faults],
            "given_up": first.given_up or later.given_up,
        }
    )


@dataclass
class _Plan:
    parts: list[Part] = field(default_factory=list)
    boards: dict[str, BoardRecord] = field(default_factory=dict)
    _settings: dict[str, list[_Conditions]] = field(default_factory=dict)
    _alike: dict[str, dict[str, _Conditions]] = field(default_factory=dict)

    def _number(self, manifest: Manifest, workload: str) -> int:
        own, groups = dict(_settings(manifest, workload)), self._settings.setdefault(workload, [])
        if (group := next((each for each in groups if _agree(each, own)), None)) is None:
            groups.append(group := {})
        group.update(own)
        return next(number for number, each in enumerate(groups) if each is group)

    def _board(self, part: Part, name: str) -> str:
        own, known = _of_board(part, name), self._alike.setdefault(name, {})
        chosen = next((key for key, each in known.items() if _agree(each, own)), None)
        record = part.manifest.boards[name]
        if chosen is None:
            chosen = name
            while chosen in self.boards:
                chosen += f"@{part.name.replace('/', '-')}"
        self.boards[chosen] = _joined(self.boards[chosen], record) if chosen in known else record
        known.setdefault(chosen, {}).update(own)
        return chosen

    def add(self, name: str, manifest: Manifest) -> None:
        workloads = dict.fromkeys(cell.kind.workload for cell in manifest.cells)
        settings = {workload: self._number(manifest, workload) for workload in workloads}
        part = Part(name=name, boards={}, settings=settings, manifest=manifest)
        used = {cell.board for cell in manifest.cells}
        part.boards = {name: self._board(part, name) for name in manifest.boards if name in used}
        self.parts.append(part)


def _check_profiles(runs: Mapping[str, Manifest]) -> None:
    """A report explains each profile once, under its name."""
    seen: dict[str, tuple[object, str]] = {}
    for run, manifest in runs.items():
        for name, profile in manifest.profiles.items():
            meaning = profile.model_dump(exclude={"compilers"})
            first, where = seen.setdefault(name, (meaning, run))
            if first != meaning:
                raise InputError(
                    f"{where} and {run} each have a profile of their own named {name}, and the two "
                    "differ. Use `qrig compare` on them, or measure one under another name."
                )


def merged_manifest(runs: Mapping[str, Manifest]) -> Manifest:
    """The runs are by name, and the oldest comes first."""
    _check_profiles(runs)
    plan = _Plan()
    for name, manifest in runs.items():
        plan.add(name, manifest)
    return Manifest.of_parts(plan.parts, plan.boards)
