"""The workload's keys in a campaign file. Every combination of them is a cell."""

from typing import Annotated, Literal

from pydantic import Field

from qrig.ext import Planner, Several, Table


class Matrix(Table):
    method: Several[Literal["crc32", "adler32"]] = ("crc32",)
    length: Several[Annotated[int, Field(ge=1, le=4096)]] = (1024,)


class ChecksumPlanner(Planner):
    matrix: Matrix = Matrix()
