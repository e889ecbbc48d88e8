"""Starts one program under its limits, and sees to it that nothing it started outlives it.

The supervisor stays outside the sandbox. It reads its plan from a pipe whose number is its one argument. One
more byte on that pipe ends the program, and so does the pipe's closing, which is how the supervisor learns
that blindtest was killed.
"""

# Importing pathlib and contextlib would double the time that this takes to start.
# ruff: noqa: PTH101, PTH106, PTH123, PTH208, SIM105

from __future__ import annotations

import _socket
import _thread
import ctypes
import marshal
import os
import resource
import struct
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, NoReturn

LINUX = sys.platform == "linux"
SIGKILL = 9
PR_SET_PDEATHSIG, PR_SET_CHILD_SUBREAPER, PR_SET_NO_NEW_PRIVS = 1, 36, 38
LANDLOCK_CREATE_RULESET, LANDLOCK_ADD_RULE, LANDLOCK_RESTRICT_SELF = 444, 445, 446
RULE_PATH_BENEATH, CAPABILITY_VERSION_3 = 1, 0x20080522
RULE_PORT, CONNECT_TCP = 2, 2
SECCOMP_SET_FILTER, SECCOMP_NEW_LISTENER = 1, 8
NOTICE_RECEIVE, NOTICE_ANSWER, NOTICE_ADD_FILE, ADD_AND_ANSWER = 0xC0502100, 0xC0182101, 0x40182103, 2

libc = ctypes.CDLL(None, use_errno=True)


def main() -> NoReturn:
    control_pipe = int(sys.argv[1])
    os.set_inheritable(control_pipe, False)
    orders = os.fdopen(control_pipe, "rb")
    plan = marshal.load(orders)
    if LINUX:
        prctl(PR_SET_CHILD_SUBREAPER, 1)  # Orphans become our children, even after setsid.
    ours, theirs = _socket.socketpair()
    if not (program := os.fork()):
        exec_confined(plan, theirs)
    theirs.close()
    if plan["landlock"] and plan["landlock"]["port"]:
        _thread.start_new_thread(supply_sockets, (ours,))

    def end_when_told() -> None:
        orders.read(1)
        kill(program)

    _thread.start_new_thread(end_when_told, ())
    ended = status = 0
    while ended != program:
        ended, status = os.wait()
    kill(-program)
    end_orphans()
    remove(plan["scratch"])
    code = os.waitstatus_to_exitcode(status)
    os._exit(code if code >= 0 else 128 - code)


def exec_confined(plan: dict[str, Any], supervisor: _socket.socket) -> NoReturn:
    try:
        os.setsid()
        os.chdir(plan["folder"])
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        if LINUX:
            prctl(PR_SET_PDEATHSIG, SIGKILL)
            limit_memory(plan["memory"])
        if plan["landlock"]:
            restrict(supervisor, **plan["landlock"])
        os.execve(plan["words"][0], plan["words"], plan["environment"])
    except OSError as error:
        print(f"{plan['words'][0]}: {error}", file=sys.stderr, flush=True)
    finally:
        os._exit(126)


def limit_memory(size: int) -> None:
    """Limits what is writable, not the address space, of which Go, Java and Node reserve far more."""
    _, ceiling = resource.getrlimit(resource.RLIMIT_DATA)
    if ceiling != resource.RLIM_INFINITY:
        size = min(size, ceiling)
    resource.setrlimit(resource.RLIMIT_DATA, (size, size))


def restrict(
    supervisor: _socket.socket,
    ruleset: bytes,
    rules: list[tuple[str, int]],
    port: int | None,
    seccomp: bytes,
    seccomp_call: int,
) -> None:
    """Give up, for good, all but the rules' paths, the port, the filter's system calls and no capability."""
    handle = call(libc.syscall, LANDLOCK_CREATE_RULESET, ruleset, len(ruleset), 0)
    for path, rights in rules:
        try:
            opened = os.open(path, os.O_PATH)
        except (FileNotFoundError, PermissionError):
            continue
        rule = struct.pack("=Qi", rights, opened)
        call(libc.syscall, LANDLOCK_ADD_RULE, handle, RULE_PATH_BENEATH, rule, 0)
        os.close(opened)
    if port:
        call(libc.syscall, LANDLOCK_ADD_RULE, handle, RULE_PORT, struct.pack("QQ", CONNECT_TCP, port), 0)
    prctl(PR_SET_NO_NEW_PRIVS, 1)
    call(libc.syscall, LANDLOCK_RESTRICT_SELF, handle, 0)
    call(libc.capset, struct.pack("Ii", CAPABILITY_VERSION_3, 0), bytes(24))
    steps = ctypes.create_string_buffer(seccomp)
    program = struct.pack("HP", len(seccomp) // 8, ctypes.addressof(steps))
    notices = call(
        libc.syscall, seccomp_call, SECCOMP_SET_FILTER, SECCOMP_NEW_LISTENER if port else 0, program
    )
    if port:
        supervisor.sendmsg([b"."], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, struct.pack("i", notices))])


def supply_sockets(program: _socket.socket) -> None:
    """Answer each of the program's calls for a TCP socket with one that is tied to the loopback device.

    To untie a socket takes a capability, and the program has none.
    """
    from fcntl import ioctl
    from select import POLLIN, poll

    for _, _, sent in program.recvmsg(1, _socket.CMSG_SPACE(4))[1]:
        [notices], waiting = struct.unpack("i", sent), poll()
        waiting.register(notices, POLLIN)
        while waiting.poll()[0][1] & POLLIN:
            try:
                notice, flags = struct.unpack_from("Q32xQ", ioctl(notices, NOTICE_RECEIVE, bytes(80)))
                if error := give_socket(notices, notice, flags):
                    ioctl(notices, NOTICE_ANSWER, struct.pack("QqiI", notice, 0, -error, 0))
            except OSError:
                continue  # A signal has ended the call.


def give_socket(notices: int, notice: int, flags: int) -> int | None:
    """The number of the error, if there is one."""
    try:
        made = _socket.socket(_socket.AF_INET, _socket.SOCK_STREAM | flags & _socket.SOCK_NONBLOCK)
        try:
            made.setsockopt(_socket.SOL_SOCKET, _socket.SO_BINDTODEVICE, b"lo")
            order = struct.pack("QIIII", notice, ADD_AND_ANSWER, made.fileno(), 0, flags & os.O_CLOEXEC)
            call(libc.ioctl, notices, NOTICE_ADD_FILE, order)
        finally:
            made.close()
    except OSError as error:
        return error.errno
    return None


def end_orphans() -> None:
    """Each round ends one generation, whose children then become ours."""
    try:
        while True:
            if not os.waitpid(-1, os.WNOHANG)[0]:
                for child in children():
                    kill(child)
                os.wait()
    except ChildProcessError:
        return


def children() -> list[int]:
    found = []
    for name in filter(str.isdigit, os.listdir("/proc")):
        try:
            with open(f"/proc/{name}/stat", "rb") as file:
                if int(file.read().rpartition(b")")[2].split()[1]) == os.getpid():
                    found.append(int(name))
        except (OSError, IndexError):
            continue  # It ended while we looked.
    return found


def kill(process: int) -> None:
    try:
        os.kill(process, SIGKILL)
    except OSError:
        pass


def remove(folder: str) -> None:
    """Remove the scratch folder, whatever modes its user left on it. Nothing else runs by now."""
    try:
        os.chmod(folder, 0o700)
        for entry in list(os.scandir(folder)):
            (remove if entry.is_dir(follow_symlinks=False) else os.unlink)(entry.path)
        os.rmdir(folder)
    except (OSError, RecursionError):
        pass


def prctl(option: int, value: int) -> None:
    call(libc.prctl, option, value, 0, 0, 0)


def call(function: Any, *arguments: int | bytes) -> int:
    result: int = function(*(ctypes.c_long(a) if isinstance(a, int) else a for a in arguments))
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result


if __name__ == "__main__":
    main()
