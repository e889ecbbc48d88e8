"""The second choice, which needs nothing installed: Landlock for files, and seccomp for sockets.

This works out the rules. The supervisor applies them, just before it starts the program.
"""

import errno
import platform
import socket
import struct
import sys
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from blindtest.runtime.sandbox.view import View, entries, real, within

Rule = tuple[str, int]

EXECUTE, WRITE_FILE, READ_FILE, READ_DIR = 1, 2, 4, 8
_RIGHTS_SINCE = {1: 13, 2: 14, 3: 15, 5: 16, 9: 17}
"""How many file rights the kernel has, from each version of Landlock on."""
_TRUNCATE_SINCE, _SCOPES_SINCE, _UNIX_SOCKETS_SINCE = 3, 6, 9
PORTS_SINCE = 4
_SIGNALS_AND_ABSTRACT_SOCKETS = _BIND_AND_CONNECT = 0b11
_FAST_OPEN = 0x20000000
"""A flag that makes sending connect, which Landlock's rule on ports does not see."""

_FIXED_RULES = [
    *((f"/dev/{name}", READ_FILE | WRITE_FILE) for name in ("null", "zero", "full", "random", "urandom")),
    *((f"/proc/{name}", READ_FILE) for name in ("cpuinfo", "meminfo", "stat")),
    ("/proc/self", READ_FILE | READ_DIR),
]


class _Calls(NamedTuple):
    """The numbers of system calls on one kind of processor."""

    architecture: int
    socket: int
    socketpair: int
    truncate: int
    sharing: tuple[int, ...]
    """Keyrings, System V objects and message queues, which outlast the worker that fills them."""
    utimensat: int
    stamping: tuple[int, ...]
    """The others that set a mode, an owner or a time by a path."""
    labelling: tuple[int, ...]
    """Those that set or remove an extended attribute."""
    sending: tuple[tuple[int, int], ...]
    """sendto, sendmsg and sendmmsg, each with the position of its flags."""
    seccomp: int


_CALLS = {
    "x86_64": _Calls(
        architecture=0xC000003E,
        socket=41,
        socketpair=53,
        truncate=76,
        sharing=(248, 249, 250, 29, 30, 31, 64, 65, 66, 68, 69, 70, 71, 220, 240),
        utimensat=280,
        stamping=(90, 92, 94, 132, 235, 260, 261, 268),
        labelling=(188, 189, 190, 197, 198, 199),
        sending=((44, 3), (46, 2), (307, 3)),
        seccomp=317,
    ),
    "aarch64": _Calls(
        architecture=0xC00000B7,
        socket=198,
        socketpair=199,
        truncate=45,
        sharing=(217, 218, 219, 180, *range(186, 197)),
        utimensat=88,
        stamping=(53, 54),
        labelling=(5, 6, 7, 14, 15, 16),
        sending=((206, 3), (211, 2), (269, 3)),
        seccomp=277,
    ),
}
_IO_URING_SETUP, _FCHMODAT2 = 425, 452
_NEWER_LABELLING = (463, 466, 469)
"""setxattrat, removexattrat and file_setattr, which have the same numbers everywhere."""
_X32_CALLS = 0x40000000


@cache
def version() -> int:
    """Landlock's ABI in this kernel, or 0."""
    import ctypes

    return max(0, int(ctypes.CDLL(None).syscall(*map(ctypes.c_long, (444, 0, 0, 1)))))


def obstacle() -> str | None:
    """Why it cannot be used here, if it cannot."""
    if sys.platform != "linux":
        return "it needs Linux"
    if platform.machine() not in _CALLS or sys.maxsize < 2**32:
        return f"sockets cannot be closed on {platform.machine()}"
    return None if version() else "this kernel has no Landlock"


def rules(view: View, imports: Iterable[Path]) -> list[Rule]:
    """Landlock only ever allows, so a folder with something hidden in it is allowed piece by piece."""
    pieces = [piece for path, readable in view.edges() if readable for piece in _around(path, view.hidden)]
    reading = [(str(path), EXECUTE | READ_FILE | (READ_DIR if path.is_dir() else 0)) for path in pieces]
    # Python lists a folder to import from it. That shows the names below it, but opens no file.
    folders = [folder for folder in map(real, imports) if folder.is_dir()]
    listing = [(str(folder), READ_DIR) for folder in folders if any(within(p, folder) for p in pieces)]
    return [*_FIXED_RULES, *reading, *listing]


def restrictions(rules: list[Rule], scratch: Path, *, network: bool, port: int | None) -> dict[str, object]:
    """The arguments of the supervisor's `restrict`. `port` is the only one that may be connected to."""
    abi, every_right = version(), _every_right()
    scopes = _SIGNALS_AND_ABSTRACT_SOCKETS if abi >= _SCOPES_SINCE else 0
    return {
        "ruleset": struct.pack("QQQ", every_right, _BIND_AND_CONNECT if port else 0, scopes),
        "rules": [*rules, (str(scratch / "home"), every_right)],
        "seccomp": _seccomp(abi, network=network, loopback=bool(port)),
        "seccomp_call": _CALLS[platform.machine()].seccomp,
        "port": port,
    }


def beside_nono(port: int | None) -> dict[str, object]:
    """What nono leaves open on Linux: unix sockets, a file's mode and times, and a port on other hosts.

    Files, signals, TCP and UDP are left to nono, so that the tests on Linux are tests of it.
    """
    return {
        "ruleset": struct.pack("QQQ", _every_right(), _BIND_AND_CONNECT if port else 0, 0),
        "rules": [("/", _every_right())],
        "seccomp": _seccomp(min(version(), _UNIX_SOCKETS_SINCE - 1), network=not port, loopback=bool(port)),
        "seccomp_call": _CALLS[platform.machine()].seccomp,
        "port": port,
    }


def _every_right() -> int:
    return (1 << max(count for since, count in _RIGHTS_SINCE.items() if since <= version())) - 1


def _around(path: Path, hidden: Iterable[Path]) -> Iterator[Path]:
    inside = [one for one in hidden if within(one, path)]
    if not inside:
        yield path
    elif path not in inside:
        for entry in entries(path):
            if not entry.is_symlink():  # A rule on a link would open whatever it leads to.
                yield from _around(Path(entry.path), inside)


def _seccomp(abi: int, *, network: bool, loopback: bool) -> bytes:
    """A filter for what Landlock leaves open. io_uring goes too, since it can make sockets unseen.

    Landlock has no right for a file's mode, owner or times, and a filter cannot read a path. So setting them
    by path does nothing, and says that it worked, or `git init` and `shutil.copy` would fail. Setting them
    on an open file works, since no hidden file can be opened.

    Landlock's rule on a port holds for that port of any host. So with `loopback`, the supervisor is asked
    for each TCP socket, and gives one that cannot leave this machine.
    """
    calls = _CALLS[platform.machine()]
    families = [socket.AF_INET, socket.AF_INET6, socket.AF_NETLINK] if network else []
    families += [socket.AF_UNIX] if abi >= _UNIX_SOCKETS_SINCE else []
    refused = [_IO_URING_SETUP, *calls.sharing, *([calls.truncate] if abi < _TRUNCATE_SINCE else [])]

    def step(code: int, value: int, skip_if_so: int = 0, skip_if_not: int = 0) -> bytes:
        return struct.pack("HBBI", code, skip_if_so, skip_if_not, value)

    def when(value: int, *steps: bytes) -> bytes:
        body = b"".join(steps)
        return step(equal, value, 0, len(body) // 8) + body

    load, mask, equal, at_least, give = 0x20, 0x54, 0x15, 0x35, 0x06
    number, architecture, first_argument, second_argument = (step(load, at) for at in (0, 4, 16, 24))
    allow = step(give, 0x7FFF0000)
    codes = (errno.EACCES, errno.ENETUNREACH, errno.ENOTSUP, 0)
    deny, unreachable, unsupported, ignore = (step(give, 0x00050000 | code) for code in codes)
    without_a_path = second_argument + when(0, step(load, 28), when(0, allow))  # Both halves of the pointer.
    # A pair of datagram sockets can still send to any address. A connected pair, as asyncio makes, cannot.
    connected = [when(kind, allow) for kind in (socket.SOCK_STREAM, socket.SOCK_SEQPACKET)]
    ask_supervisor = step(give, 0x7FC00000)
    tcp = when(
        socket.AF_INET, second_argument, step(mask, 0xF), when(socket.SOCK_STREAM, ask_supervisor), deny
    )
    one_port = [
        when(call, step(load, 16 + 8 * flags), step(mask, _FAST_OPEN), when(0, allow), unsupported)
        for call, flags in calls.sending
    ]
    sockets = [*(when(family, allow) for family in families), *([tcp] if loopback else [])]
    return b"".join(
        [
            architecture + step(equal, calls.architecture, 1) + deny,
            number + step(at_least, _X32_CALLS, 0, 1) + deny,
            *(when(call, deny) for call in refused),
            *(when(call, ignore) for call in (*calls.stamping, _FCHMODAT2)),
            *(when(call, unsupported) for call in (*calls.labelling, *_NEWER_LABELLING)),
            when(calls.utimensat, without_a_path, ignore),
            *(one_port if loopback else ()),
            when(calls.socket, first_argument, *sockets, unreachable),
            when(calls.socketpair, second_argument, step(mask, 0xF), *connected, deny),
            allow,
        ]
    )
