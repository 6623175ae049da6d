"""A real sshd on loopback, behind a cable that a test can cut, with made-up /sys and /proc."""

import contextlib
import getpass
import os
import select
import shutil
import socket
import subprocess
import threading
from pathlib import Path

from support.cli import wait_until

SSHD = "/usr/sbin/sshd"
ALIAS = "pi"
RASPBERRY_PI = {
    "sys/firmware/devicetree/base/model": "Raspberry Pi 4 Model B Rev 1.4\0",
    "sys/firmware/devicetree/base/serial-number": "10000000c0ffee00\0",
    "sys/firmware/devicetree/base/cpus/cpu@0/compatible": "arm,cortex-a72\0",
    "sys/devices/system/cpu/cpufreq/policy0/scaling_governor": "ondemand\n",
    "sys/devices/system/cpu/cpufreq/policy0/scaling_cur_freq": "1500000\n",
    "sys/class/thermal/thermal_zone0/type": "cpu-thermal\n",
    "sys/class/thermal/thermal_zone0/temp": "48686\n",
    "proc/cpuinfo": "processor\t: 0\nBogoMIPS\t: 108.00\n",
    "proc/meminfo": "MemTotal:        3885396 kB\n",
}
KERNEL_BOOT = "proc/sys/kernel/random/boot_id"


def write_files(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)


def new_key(path):
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", path], check=True)
    return path.with_suffix(".pub").read_text()


def processes_naming(text):
    found = []
    for command in Path("/proc").glob("[0-9]*/cmdline"):
        with contextlib.suppress(OSError):
            if str(text).encode() in command.read_bytes():
                found.append(int(command.parent.name))
    return found


def _listener():
    return socket.create_server(("127.0.0.1", 0))


class Sshd:
    """Each connection gets an sshd of its own, in inetd mode, so no port has to be guessed."""

    def __init__(self, folder):
        self.folder, self.system = folder, folder / "system"
        self.cache, self.programs = folder / "cache of the board", folder / "bin"
        self.config = folder / "ssh config"
        self.programs.mkdir(parents=True)
        self.logins = 0
        self.is_plugged_in = True
        self._cables, self._frozen, self._servers = [], set(), []
        self._door, self._inner = _listener(), _listener()
        write_files(self.system, RASPBERRY_PI | {KERNEL_BOOT: Path("/", KERNEL_BOOT).read_text()})
        self._configure()
        self._is_open = True
        self._thread = threading.Thread(target=self._carry)
        self._thread.start()

    def _configure(self):
        folder = self.folder
        (folder / "authorized_keys").write_text(new_key(folder / "user_key"))
        (folder / "known_hosts").write_text(f"{ALIAS} {new_key(folder / 'host_key')}")
        (folder / "sshd_config").write_text(
            f"HostKey {folder}/host_key\nAuthorizedKeysFile {folder}/authorized_keys\n"
            "StrictModes no\nUsePAM no\nPermitUserRC no\nKexAlgorithms curve25519-sha256\n"
            "PasswordAuthentication no\nKbdInteractiveAuthentication no\n"
            f'SetEnv HOME={folder} "QRIG_CACHE={self.cache}" QRIG_SYSTEM_ROOT={self.system} '
            f"PATH={self.programs}:/usr/bin:/bin\n"
        )
        # Logins often print something.
        (folder / ".bashrc").write_text("printf 'Welcome to model=nonsense'\n")
        self.config.write_text(
            f"Host {ALIAS}\nHostName 127.0.0.1\nPort {self._door.getsockname()[1]}\n"
            f"User {getpass.getuser()}\nHostKeyAlias {ALIAS}\nIdentityFile {folder}/user_key\n"
            f"UserKnownHostsFile {folder}/known_hosts\nGlobalKnownHostsFile none\n"
            "IdentitiesOnly yes\nIdentityAgent none\nRequestTTY force\n"
        )
        if os.geteuid() == 0:
            # Root's sshd needs this empty folder, which its service would otherwise make.
            Path("/run/sshd").mkdir(mode=0o755, exist_ok=True)

    def _answer(self):
        outer, _ = self._door.accept()
        if not self.is_plugged_in:
            outer.close()
            return
        self.logins += 1
        inner = socket.create_connection(self._inner.getsockname())
        with self._inner.accept()[0] as theirs:
            for end in (outer, inner, theirs):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            command = [SSHD, "-i", "-f", self.folder / "sshd_config", "-E", self.folder / "log"]
            self._servers.append(subprocess.Popen(command, stdin=theirs, stdout=theirs))
        self._cables.append((outer, inner))

    def _carry(self):
        while self._is_open:
            live = [cable for cable in self._cables if cable not in self._frozen]
            other_end = dict(live) | {inner: outer for outer, inner in live}
            for end in select.select([self._door, *other_end], [], [], 0.02)[0]:
                if end is self._door:
                    self._answer()
                    continue
                with contextlib.suppress(OSError):
                    if data := end.recv(65536):
                        other_end[end].sendall(data)
                        continue
                self._cut(cable := next(cable for cable in live if end in cable))
                self._frozen.add(cable)

    def _cut(self, cable):
        for end in cable:
            with contextlib.suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)

    def drop(self):
        """Both ends of every connection are told."""
        for cable in list(self._cables):
            self._cut(cable)

    def freeze(self):
        """The connections that there are fall silent, and neither end is told."""
        self._frozen.update(self._cables)

    def replace_program(self, name, script):
        (self.programs / name).write_text(
            f"#!/bin/sh\n{script}\n".replace("REAL", shutil.which(name) or "")
        )
        (self.programs / name).chmod(0o755)

    def move_elsewhere(self):
        write_files(self.system, {KERNEL_BOOT: "another kernel\n"})

    def board(self, **keys):
        return {"target": "host", "ssh": ALIAS, "ssh_config": str(self.config), **keys}

    def close(self):
        self._is_open = False
        self._thread.join()
        self.drop()
        for end in (self._door, self._inner, *(end for cable in self._cables for end in cable)):
            end.close()
        for server in self._servers:
            server.wait(30)
        wait_until(lambda: not processes_naming(self.cache), 30)
