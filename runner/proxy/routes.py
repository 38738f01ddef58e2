"""Where in the sandbox each allowed host is found. Pure.

Programs that honour `https_proxy` ask the proxy. For the others, such as ssh and openssl, each host that is
named in full has an address of its own there, which leads to that host alone.
"""

import socket
from collections.abc import Sequence
from itertools import count

from runner.web.access import Site
from runner.web.addresses import literal

Place = tuple[str, int]  # a host and a port
PROXY: Place = ("127.77.1.1", 61080)
_USUAL_PORTS = (22, 80, 443)
_LOOPBACK = ("localhost", "127.0.0.1", "::1")
# A refused host fails a command, so programs are asked not to call home.
NO_CALLING_HOME = {
    "DO_NOT_TRACK": "1",
    "CHECKPOINT_DISABLE": "1",
    "GH_NO_UPDATE_NOTIFIER": "1",
    "GH_TELEMETRY": "false",
    "NO_UPDATE_NOTIFIER": "1",
    "NPM_CONFIG_UPDATE_NOTIFIER": "false",
    "PIP_DISABLE_PIP_VERSION_CHECK": "1",
}


class Routes:
    def __init__(self, sites: Sequence[Site]) -> None:
        self.direct: dict[Place, Place] = {}  # from where a program connects to where that leads
        self._addresses = {"localhost": "127.0.0.1"}
        self._own = dict.fromkeys(_LOOPBACK)  # left to the servers that the command starts itself
        numbers = count(1)
        for site in sites:
            host = site.host.partition("/")[0]
            if "*" in host:
                continue
            if not literal(host) and host not in self._addresses:
                self._addresses[host] = f"127.77.0.{next(numbers)}"
            for port in site.ports or _USUAL_PORTS:
                self.direct.setdefault((self._addresses.get(host, host), port), (host, port))
            if not site.ports:
                self._own.pop(host, None)

    @property
    def hosts_file(self) -> str:
        names = {socket.gethostname(): "127.0.0.1", **self._addresses}
        return "".join(f"{address} {name}\n" for name, address in names.items()) + "::1 localhost\n"

    @property
    def variables(self) -> dict[str, str]:
        url = "http://{}:{}".format(*PROXY)
        lower = {"http_proxy": url, "https_proxy": url, "no_proxy": ",".join(self._own)}
        return lower | {name.upper(): value for name, value in lower.items()}
