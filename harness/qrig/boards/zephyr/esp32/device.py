"""An ESP32 board that we hold: flashed when it must be, and reset on purpose for every boot."""

import contextlib
import logging
from collections.abc import Callable, Iterator
from typing import IO

from qrig.boards.zephyr.esp32 import esptool, usb
from qrig.boards.zephyr.esp32.finding import Found, find, run_command
from qrig.boards.zephyr.esp32.port import PortLostError
from qrig.boards.zephyr.esp32.runners import read_runners
from qrig.boards.zephyr.settings import PortSettings
from qrig.boards.zephyr.west_output import is_enabled
from qrig.build.firmware import UNNAMED, Firmware
from qrig.core.errors import InputError
from qrig.device import symptoms
from qrig.device.agent import Agent
from qrig.device.faults import BoardFaultError, BoardUnusableError
from qrig.device.restart import GREETING_SECONDS, reboot_by_command

_log = logging.getLogger(__name__)
_MOST_PORT_LOSSES = 3


class Esp32:
    def __init__(self, name: str, settings: PortSettings, found: Found, log: IO[bytes]) -> None:
        self._name = name
        self._settings = settings
        self._log = log
        self.port = found.port
        self.chip = found.chip
        self.flashes = 0
        self._holds: Firmware | None = None  # as far as we know
        self._last_boot_id: str | None = None

    @contextlib.contextmanager
    def boot(self, image: Firmware) -> Iterator[Agent]:
        agent = self._start_if_held(image) or self.flash(image)
        self._holds = image
        agent.start(image.build_id)
        try:
            yield agent
        finally:
            agent.transcript.finish_line()

    def _start_if_held(self, image: Firmware) -> Agent | None:
        if self._holds not in (None, image) or (not self._holds and image.build_id == UNNAMED):
            return None
        try:
            agent = self._restart(image)
        except BoardFaultError as fault:
            # A blank board, or somebody else's firmware, is nothing to complain about.
            if self._holds:
                _log.warning("%s: %s", self._name, fault)
            return None
        return agent if agent.runs(image.build_id) else None

    def _check_revision(self, image: Firmware) -> None:
        """An image without its settings is tried, and the HAL's own message is then recognised."""
        chip = self.chip
        if (
            chip
            and chip.family == "esp32"
            and esptool.major_revision(chip) in (0, 1, 2)
            and is_enabled(image.path.parent, symptoms.OLD_REVISION_OPTION) is False
        ):
            raise BoardUnusableError(f"it is an {chip.description}, and {symptoms.OLD_REVISION}")

    def _hint(self, image: Firmware, fault: BoardFaultError) -> str:
        hint = ""
        if is_enabled(image.path.parent, "CONFIG_BOOTLOADER_MCUBOOT"):
            hint += ". This image needs MCUboot, which `west flash` of a sysbuild puts on the board"
        if fault.status == "no-answer" and self.port.is_on_the_chip:
            hint += f". This port needs build_options = {usb.CONSOLE_ON_THE_CHIP!r}"
        return hint

    def flash(self, image: Firmware) -> Agent:
        """Writes and verifies the image, then boots it."""
        try:
            how = read_runners(image.path.parent)
        except InputError as error:
            raise BoardUnusableError(str(error)) from error
        self._check_revision(image)
        self._holds = None
        self.port.close()
        _log.info("Flashing %s with %s", self._name, image.name)
        for is_retry in (False, True):
            try:
                name, baud = self.port.await_name(), self._settings.flash_baud
                esptool.write(name, how, self._log, baud=baud, slowly=is_retry)
                break
            except esptool.FlasherError as error:
                if is_retry:
                    raise BoardUnusableError(f"flashing failed twice: {error}") from error
                _log.warning("%s: %s. Trying once more, slowly.", self._name, error)
        self.flashes += 1
        self._holds = image
        try:
            agent = self._restart(image)
        except BoardFaultError as fault:
            raise BoardUnusableError(
                f"after flashing, {fault}{self._hint(image, fault)}"
            ) from fault
        if not agent.runs(image.build_id):
            raise BoardUnusableError(
                f"after flashing build {image.build_id}, the board still runs "
                f"{agent.greeting.get('build')}. Does a boot loader start another slot?"
            )
        return agent

    def _restart(self, image: Firmware) -> Agent:
        """If the usual reset does not bring the agent up, tries one remedy."""
        try:
            return self._greet_after(self._reset, image)
        except BoardFaultError as fault:
            if fault.status == "download-mode":
                _log.warning("%s: %s. Resetting it once more.", self._name, fault)
                remedy = self._pulse
            elif not self._holds:
                raise
            else:
                remedy = self._cycle_power if self._settings.power_command else self._reset
        try:
            return self._greet_after(remedy, image)
        except BoardFaultError as fault:
            if fault.status == "download-mode":
                raise BoardUnusableError(str(fault)) from fault
            raise

    def _greet_after(self, reset: Callable[[], bool], image: Firmware | None) -> Agent:
        """`reset` returns whether it could do anything."""
        if not self.port.is_open:
            self.port.open()
        was_reset = True
        with contextlib.suppress(PortLostError):
            was_reset = reset()
        agent = self.greet(image, may_be_booting=was_reset)
        if not (was_reset and (agent.saw_the_boot or agent.boot_id != self._last_boot_id)):
            agent = reboot_by_command(agent, lambda: self.greet(image))
        self._last_boot_id = agent.boot_id
        return agent

    def greet(self, image: Firmware | None = None, *, may_be_booting: bool = True) -> Agent:
        """A chip's own USB port leaves at each reset. Opening it again does not reset the chip."""
        for losses in range(1, _MOST_PORT_LOSSES + 1):
            if not self.port.is_open:
                self.port.open()
            agent = Agent(self.port, self._log, image.path if image else None)
            try:
                if may_be_booting or losses > 1:
                    agent.await_boot(GREETING_SECONDS)
                agent.greet(GREETING_SECONDS, repeat_every=0.5)
                break
            except BoardFaultError:
                if self.port.is_open or losses == _MOST_PORT_LOSSES:
                    raise
        return agent

    def _pulse(self) -> bool:
        self._log.write(b"--- reset\n")
        left_over = self.port.pulse_reset()
        if left_over is None:
            self._discard_output()
        return left_over is not None

    def _discard_output(self) -> None:
        """What the last boot left unread must not be taken for this one's. It is not logged, since
        nothing here knows what to hide in it."""
        if stale := self.port.drain():
            self._log.write(f"--- skipped {len(stale)} bytes of the boot before\n".encode())

    def _run(self, key: str, command: tuple[str, ...]) -> bool:
        self._discard_output()
        run_command(key, command, self._log)
        return True

    def _reset(self) -> bool:
        command = self._settings.reset_command
        return self._run("reset_command", command) if command else self._pulse()

    def _cycle_power(self) -> bool:
        assert self._settings.power_command
        _log.warning("%s: cycling its power", self._name)
        return self._run("power_command", self._settings.power_command)


@contextlib.contextmanager
def attached(name: str, settings: PortSettings, log: IO[bytes]) -> Iterator[Esp32]:
    with find(settings, log) as found:
        device = Esp32(name, settings, found, log)
        if found.chip is None:
            # Without the reset lines esptool finds nothing, yet the agent may be running.
            try:
                device.greet()
            except BoardFaultError as fault:
                raise BoardUnusableError(
                    f"nothing answers on {found.port.name}: {fault}, and {found.complaint}. "
                    "Check the board's power, and that this is its port"
                ) from fault
        yield device
