"""This machine's address on the local network, read from its own tables. No host is contacted."""

import socket
import subprocess
import sys
import time
from contextlib import suppress
from functools import lru_cache
from ipaddress import ip_address
from pathlib import Path

import psutil

# Interfaces with these names lead to containers, virtual machines or a VPN, not to the classroom.
VIRTUAL = ("docker", "br-", "veth", "virbr", "vmnet", "vmware", "vbox", "virtualbox", "bridge")
TUNNELS = ("tun", "utun", "tap", "wg", "tailscale", "zt")


def lan_address() -> str:
    """Laptops move, so the interfaces are looked at again every 5 seconds."""
    return _choose(_interfaces(int(time.monotonic() / 5)))


@lru_cache(maxsize=1)
def _interfaces(period: int) -> tuple[tuple[str, str], ...]:
    """The name and IPv4 address of each interface that another machine might reach."""
    up = {name for name, state in psutil.net_if_stats().items() if state.isup}
    return tuple(
        (name, entry.address)
        for name, entries in psutil.net_if_addrs().items()
        for entry in entries
        if name in up and entry.family == socket.AF_INET
        if not (address := ip_address(entry.address)).is_loopback and not address.is_link_local
    )


@lru_cache(maxsize=1)
def _choose(interfaces: tuple[tuple[str, str], ...]) -> str:
    """The default route decides, since Windows gives virtual adapters names like "Ethernet 2"."""
    routes = default_routes(_routing_table(), sys.platform) if len(interfaces) > 1 else []

    def rank(interface: tuple[str, str]) -> tuple[bool, int, bool]:
        name = interface[0].lower()
        place = next((n for n, route in enumerate(routes) if route in interface), len(routes))
        return name.startswith(TUNNELS), place, name.startswith(VIRTUAL)

    return min(interfaces, key=rank)[1] if interfaces else socket.gethostname()


def _routing_table() -> str:
    with suppress(OSError, subprocess.SubprocessError):
        if sys.platform == "linux":
            return Path("/proc/net/route").read_text()
        # With -n, netstat looks up no names.
        listed = subprocess.run(["netstat", "-rn"], capture_output=True, timeout=5)
        return listed.stdout.decode("ascii", "replace")
    return ""


def default_routes(table: str, platform: str) -> list[str]:
    """The interfaces of the default routes, best first: by address on Windows, and else by name."""
    routes = []
    for row in map(str.split, table.splitlines()):
        match platform, row:
            case "linux", [name, "00000000", _, _, _, _, metric, "00000000", *_]:
                routes.append((int(metric), name))
            case "win32", ["0.0.0.0", "0.0.0.0", *_, address, metric] if metric.isdigit():
                routes.append((int(metric), address))
            case _, ["default", _gateway, _flags, name, *_]:
                routes.append((len(routes), name))
    return [interface for _metric, interface in sorted(routes)]
