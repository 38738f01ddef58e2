"""A program that enters a sandbox's network, listens there, and hands the sockets back.

A process with threads cannot enter another user namespace, so the run's own cannot do this.
It runs without site-packages, and imports only the standard library.
"""

import ctypes
import fcntl
import json
import os
import socket
import struct
import sys
from contextlib import suppress

_NS_GET_USERNS = 0xB701
_SIOCSIFADDR = 0x8916
_IP_FREEBIND = 15  # a new IPv6 address is not ready at once


def _enter(network: int) -> None:
    setns = ctypes.CDLL(None, use_errno=True).setns
    # Whoever made a user namespace has every right in it. For a sandbox without one, this fails and is not needed.
    setns(fcntl.ioctl(network, _NS_GET_USERNS), 0)
    if setns(network, 0):
        raise OSError(os.strerror(ctypes.get_errno()))


def _listen(address: str, port: int, number: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in address else socket.AF_INET
    listener, packed = socket.socket(family), socket.inet_pton(family, address)
    with suppress(FileExistsError):  # the loopback device gets the address
        if family == socket.AF_INET6:
            fcntl.ioctl(
                listener, _SIOCSIFADDR, struct.pack("16sIi", packed, 128, socket.if_nametoindex("lo"))
            )
        elif not address.startswith("127."):
            fcntl.ioctl(
                listener, _SIOCSIFADDR, struct.pack("16sHH4s16x", b"lo:%d" % number, family, 0, packed)
            )
    listener.setsockopt(socket.IPPROTO_IP, _IP_FREEBIND, 1)
    listener.bind((address, port))
    listener.listen()
    return listener


def main(namespace: str, channel: str, places: str) -> None:
    _enter(os.open(namespace, os.O_RDONLY))
    made = {}
    for number, (address, port) in enumerate(json.loads(places)):
        with suppress(OSError):  # such as on a machine without IPv6
            made[number] = _listen(address, port, number)
    descriptors = [listener.fileno() for listener in made.values()]
    socket.send_fds(socket.socket(fileno=int(channel)), [json.dumps(list(made)).encode()], descriptors)


if __name__ == "__main__":
    main(*sys.argv[1:])
