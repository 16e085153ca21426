"""The address at which students reach this machine, found without any network traffic."""

import ipaddress
import socket
from urllib.parse import urlsplit

import psutil

from gdvm.errors import InputError

EVERY_INTERFACE = "0.0.0.0"

# Containers, virtual machines and tunnels have addresses that the room cannot reach.
_VIRTUAL = (
    *("docker", "br-", "bridge", "veth", "virbr", "vmnet", "vmware", "vbox", "virtualbox"),
    *("tun", "tap", "utun", "wg", "tailscale", "zt"),
)


def own_addresses() -> list[str]:
    """The IPv4 addresses of the interfaces that are up, the likeliest first."""
    up = {name for name, stats in psutil.net_if_stats().items() if stats.isup}
    candidates = [
        (name.lower().startswith(_VIRTUAL), ipaddress.IPv4Address(entry.address))
        for name, entries in psutil.net_if_addrs().items()
        for entry in entries
        if name in up and entry.family == socket.AF_INET
    ]
    candidates.sort(key=lambda pair: (pair[0], pair[1].is_link_local))
    return [str(address) for _, address in candidates if not address.is_loopback]


def is_loopback(host: str | None) -> bool:
    """Whether only this machine can reach the address. Other names are not looked up."""
    try:
        return host == "localhost" or ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return False


def url(host: str, port: int, base: str, *, secure: bool = False) -> str:
    url_host = f"[{host}]" if ":" in host else host
    return f"{'https' if secure else 'http'}://{url_host}:{port}/{base}".rstrip("/")


def checked_url(text: str) -> str:
    try:
        parts = urlsplit(text)
        is_plain = parts.port != 0 and not (parts.query or parts.fragment or parts.username)
        if is_plain and parts.scheme in ("http", "https") and parts.hostname and " " not in text:
            return f"{parts.scheme}://{parts.netloc.lower()}{parts.path.rstrip('/')}"
    except ValueError:
        pass
    raise InputError(
        f"--public-url must be an address such as https://lab.example.edu/gdvm; got {text!r}."
    )
