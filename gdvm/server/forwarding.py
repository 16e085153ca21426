"""What a request's headers say about the way that it came."""

import re

from starlette.datastructures import Headers

from gdvm.classroom.address import is_loopback

# Parts of the names of headers that proxies, tunnels and content networks add.
_PROXY_HEADER = re.compile(
    r"forward|proxy|tunnel|(real|client|connecting|remote|originating)-?(ip|addr|host)"
    r"|^(via|cdn-loop|x-scheme)$|^(cf|ngrok|tailscale|x-original|x-envoy|x-amzn|x-azure)-"
)
_HOST = re.compile(r"\[(?P<ipv6>[^]]*)\](:\d+)?|(?P<name>[^:]*)(:\d+)?")


def _names_loopback(host: str) -> bool:
    """Whether a host with an optional port, such as "[::1]:8501", is this machine."""
    match = _HOST.fullmatch(host.lower())
    return match is not None and is_loopback(match["ipv6"] or match["name"])


def _origin_hosts(headers: Headers) -> list[str]:
    return [origin.partition("://")[2] for origin in headers.getlist("origin")]


def is_direct(headers: Headers) -> bool:
    """Whether the request names only this machine, and no proxy has marked it."""
    if "host" not in headers or any(_PROXY_HEADER.search(n.replace("_", "-")) for n in headers):
        return False
    return all(map(_names_loopback, [*headers.getlist("host"), *_origin_hosts(headers)]))


def is_from_another_site(headers: Headers) -> bool:
    """Whether the request's origin differs from every public name that it was sent to.

    A proxy may pass on no public name. Then the browser's own word counts, if it gives one, and
    otherwise its rule that another site's requests carry no cookie (SameSite).
    """
    if not (origins := _origin_hosts(headers)):
        return False
    if fetch_site := headers.get("sec-fetch-site"):
        return fetch_site != "same-origin"
    hosts = [
        *headers.getlist("host"),
        *re.findall(r"[^,\s]+", headers.get("x-forwarded-host", "")),
        *re.findall(r'host="?([^";,\s]+)', headers.get("forwarded", "")),
    ]
    # Proxies often leave the port out of the name.
    public_names = {_without_port(host) for host in hosts if not _names_loopback(host)}
    return bool(public_names) and not public_names.issuperset(map(_without_port, origins))


def _without_port(host: str) -> str:
    return re.sub(r":\d+$", "", host.lower())
