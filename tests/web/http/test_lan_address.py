"""Which of a machine's addresses goes into links and QR codes."""

import pytest

from shiftlab.web.http import lan_address

WINDOWS = """
Aktive Routen:
     Netzwerkziel    Netzwerkmaske          Gateway    Schnittstelle Metrik
          0.0.0.0          0.0.0.0     192.168.56.2     192.168.56.1    281
          0.0.0.0          0.0.0.0         10.1.0.1         10.1.2.3     35
     192.168.56.0    255.255.255.0   Auf Verbindung     192.168.56.1     25
Ständige Routen:
          0.0.0.0          0.0.0.0     192.168.56.2  Standard
"""
MACOS = """
Destination        Gateway            Flags               Netif Expire
default            link#22            UCSg                utun4
default            10.1.0.1           UGScIg                en0
default            192.168.56.2       UGScIg                en5
192.168.56         link#7             UCS                   en5      !
"""
LINUX = """
Iface   Destination Gateway  Flags RefCnt Use Metric Mask     MTU Window IRTT
enp3s0  00000000    0238A8C0 0003  0      0   20100  00000000 0   0      0
enp3s0  00000000    0238A8C0 0003  0      0   0      00000080 0   0      0
wlp2s0  00000000    0100010A 0003  0      0   600    00000000 0   0      0
"""


@pytest.mark.parametrize(
    ("platform", "table", "others", "ours"),
    [
        ("win32", WINDOWS, ["Ethernet 2"], "WLAN"),
        ("win32", WINDOWS, ["Ethernet 2"], "vEthernet (External)"),
        ("darwin", MACOS, ["en5", "utun4"], "en0"),
        ("linux", LINUX, ["enp3s0", "docker0"], "wlp2s0"),
        ("linux", "", ["docker0", "tun0"], "wlp2s0"),
    ],
)
def test_the_default_route_decides_except_a_tunnel(monkeypatch, platform, table, others, ours):
    interfaces = [(name, f"192.168.56.{n}") for n, name in enumerate(others, 1)]
    with monkeypatch.context() as patch:
        patch.setattr(lan_address, "_routing_table", lambda: table)
        patch.setattr("sys.platform", platform)
        chosen = lan_address._choose.__wrapped__((*interfaces, (ours, "10.1.2.3")))
    assert chosen == "10.1.2.3"
