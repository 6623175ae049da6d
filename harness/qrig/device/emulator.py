"""The machine that emulated RISC-V boards are."""

RISCV_MACHINE = (
    "-machine",
    "virt",
    "-m",
    "32M",
    "-bios",
    "none",
    "-nodefaults",
    "-display",
    "none",
)
