"""What all calls over HTTP share: where they go, the secrets that they carry, and what a status means."""

import ipaddress
import math
import os
import re
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import msgspec

from blindtest.errors import InputError
from blindtest.runtime.work import CallFailed, unusable
from blindtest.version import __version__

if TYPE_CHECKING:
    import ssl

    from aiohttp import ClientResponse, ClientSession

Variable = Annotated[str, msgspec.Meta(pattern=r"^[A-Za-z_][A-Za-z0-9_]*\Z")]
"""The name of an environment variable."""
Headers = dict[Annotated[str, msgspec.Meta(pattern=r"^[A-Za-z0-9_-]+\Z")], Variable]
"""Each header, with the variable that holds its value."""
Seconds = Annotated[float, msgspec.Meta(gt=0, le=86_400)]
Concurrency = Annotated[int, msgspec.Meta(ge=1, le=1000)]
Size = Annotated[int, msgspec.Meta(ge=1)]

MAX_REPLY_BYTES = 4_000_000
CONNECT_SECONDS = 5.0
SHORTEST_SECRET = 8
"""Anything shorter is a placeholder such as "none", which an honest answer may hold too."""

# Narrower than any URL parser, so that the origin that was granted is the one that every client calls.
_URL = re.compile(
    r"(?P<scheme>https?)://(?P<host>[a-z0-9_.-]+|\[[0-9a-f:]+\])(?::(?P<port>[0-9]{1,5}))?(?:[/?][^\s#]*)?",
    re.IGNORECASE | re.ASCII,
)
_LOOPBACK = re.compile(r"https?://(?:localhost|127(?:\.[0-9]+){3}|\[::1\])(?::[0-9]+)?")
_NO_QUOTA = (
    b"insufficient_quota",
    b"billing_hard_limit_reached",
    b"enforced_spend_limit_reached",
    b"Your credit balance is too low",
    b"You have reached your specified",  # Anthropic's words for a usage limit that the owner set.
    b"Key limit exceeded",  # OpenRouter's.
)
_PERIOD = re.compile(rb"(?P<day>per[ _-]?day|daily)|per[ _-]?(min|sec|hour)", re.IGNORECASE)
_RETRY_DELAY = re.compile(rb'"retryDelay": *"([0-9]{1,6}(?:\.[0-9]+)?)s"')


def origin_of(url: str) -> str:
    """The scheme, host and port, as a grant spells them. Raises `ValueError`."""
    parts = _URL.fullmatch(url)
    if not (parts and url.isprintable() and _is_host(parts["host"]) and int(parts["port"] or 0) < 2**16):
        raise ValueError(
            "an address must look like https://HOST/PATH or http://127.0.0.1:8080/PATH, "
            "with no user name or password in it"
        )
    scheme, host = parts["scheme"].lower(), parts["host"].lower()
    usual = 443 if scheme == "https" else 80
    port = int(parts["port"] or usual)
    return f"{scheme}://{host}" if port == usual else f"{scheme}://{host}:{port}"


def _is_host(host: str) -> bool:
    if not (host.startswith("[") or host.replace(".", "").isdigit()):
        return all(0 < len(label) < 64 for label in host.removesuffix(".").split("."))
    try:
        return bool(ipaddress.ip_address(host.strip("[]")))
    except ValueError:
        return False


def is_loopback(origin: str) -> bool:
    """Such a call never goes through a proxy."""
    return bool(_LOOPBACK.fullmatch(origin))


def requests_for(origin: str, variables: Iterable[str | None]) -> tuple[str, ...]:
    """What must be granted before the values of these variables, if any, are sent there."""
    names = sorted(set(filter(None, variables)))
    return tuple(f"key:{name}@{origin}" for name in names) or (f"host:{origin}",)


def trusted_certificates(origin: str) -> "ssl.SSLContext":
    """`SSL_CERT_FILE`, `SSL_CERT_DIR` or else the system's store, and the bundles of requests and curl."""
    import ssl

    if not origin.startswith("https:"):  # Loading them takes as long as 30 calls.
        return ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    from httpx2 import create_ssl_context

    try:
        context = create_ssl_context()
    except OSError:
        raise InputError(
            "SSL_CERT_FILE names no file of PEM certificates. Correct it, or unset it."
        ) from None
    for bundle in filter(None, map(os.environ.get, ("REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"))):
        with suppress(OSError):  # They are other programs' settings, and may be stale.
            context.load_verify_locations(*((None, bundle) if Path(bundle).is_dir() else (bundle,)))
    return context


def open_session(origin: str, headers: Mapping[str, str], timeout: float) -> "ClientSession":
    """Its calls carry these headers, and no cookie or other credential. Open it on the loop that uses it."""
    import aiohttp

    agent = {} if "user-agent" in map(str.lower, headers) else {"User-Agent": f"blindtest/{__version__}"}
    return aiohttp.ClientSession(
        connector=aiohttp.TCPConnector(limit=0, ssl=trusted_certificates(origin)),
        cookie_jar=aiohttp.DummyCookieJar(),
        headers={**agent, **headers},
        proxy=_proxy_for(origin),
        timeout=aiohttp.ClientTimeout(timeout, sock_connect=CONNECT_SECONDS),
    )


@contextmanager
def network_failures(origin: str, timeout: float) -> Iterator[None]:
    """Raise what goes wrong in a session's call as `CallFailed`."""
    import aiohttp

    try:
        yield
    except aiohttp.ClientError as error:
        raise unreachable(origin, error) from None
    except TimeoutError:
        raise timed_out(origin, timeout) from None


def _proxy_for(origin: str) -> str | None:
    """Looked up here because aiohttp's own way also sends the passwords in `.netrc`."""
    from urllib.request import getproxies, proxy_bypass

    scheme, _, host = origin.partition("://")
    return None if is_loopback(origin) or proxy_bypass(host) else getproxies().get(scheme)


async def start_of(response: "ClientResponse", limit: int) -> bytes:
    """The body, or just enough of it to show that it is over the limit."""
    body = bytearray()
    while len(body) <= limit and (chunk := await response.content.readany()):
        body += chunk
    return bytes(body)


def read_secret(variable: str, place: str) -> str:
    """The value of a variable that will be sent as a header."""
    value = os.environ.get(variable, "").strip()
    if not value:
        raise InputError(f"{place}: the environment variable {variable} is not set. Export the key in it.")
    if not (value.isascii() and value.isprintable()):
        raise InputError(f"{place}: {variable} holds a character that no key has. Copy the key again.")
    return value


def refuse_echo(reply: object, secrets: Iterable[str]) -> None:
    """Raise `ValueError` if a secret came back. To mask it would be to record an answer never given."""
    written = msgspec.json.encode(reply)
    if any(msgspec.json.encode(token)[1:-1] in written for token in bare_secrets(secrets)):
        raise ValueError("it repeats the key that was sent")


def bare_secrets(secrets: Iterable[str]) -> list[str]:
    """Each without a scheme such as "Bearer", and none that is only a placeholder."""
    return [token for secret in secrets if len(token := secret.rpartition(" ")[2]) >= SHORTEST_SECRET]


def refusal(origin: str, status: int, headers: Mapping[str, str], body: bytes) -> CallFailed:
    """What a status other than 2xx means. The body is searched, and never quoted."""
    said = f"{origin} answered {status}"
    if status == 402 or (status in (400, 403, 429) and any(code in body for code in _NO_QUOTA)):
        return CallFailed("quota", f"{said}: the quota or credit is used up. Add to it.", status=status)
    if status == 429 and _is_daily(body):
        hint = f"{said}: a daily limit is used up. Give the same command when it has been reset."
        return CallFailed("quota", hint, status=status)
    if status in (401, 403):
        return CallFailed("auth", f"{said}: the key is missing, wrong or not allowed this.", status=status)
    if status in (408, 409, 429) or status >= 500:
        wait = _asked_wait(headers, body)
        asked = f" and asked for a wait of {wait:g} s" if wait else ""
        return CallFailed("provider_error", f"{said}{asked}.", status=status, wait=wait)
    why = "redirects are not followed, so set the final address" if status < 400 else "it refuses the request"
    return CallFailed("provider_error", f"{said}: {why}.", status=status, lasting=True)


def unreachable(origin: str, error: BaseException | None) -> CallFailed:
    """What a failed connection means. A certificate that is refused stops the work, as a wrong key does."""
    import ssl

    while error and not isinstance(error, ssl.SSLError):
        error = error.__cause__ or error.__context__
    if isinstance(error, ssl.SSLCertVerificationError):
        why = getattr(getattr(error, "certificate_error", error), "verify_message", None) or "not trusted"
        return CallFailed(
            "auth",
            f"The TLS certificate of {origin} was refused ({why.rstrip('.')}). If your company has its own "
            "certificate authority, name its PEM file in SSL_CERT_FILE or REQUESTS_CA_BUNDLE.",
        )
    if error:
        return CallFailed("provider_error", f"TLS with {origin} failed. Does it speak https, or only http?")
    return CallFailed("provider_error", f"The connection to {origin} failed. Is the server up?")


def timed_out(origin: str, seconds: float) -> CallFailed:
    return CallFailed("timeout", f'{origin} gave no reply in {seconds:g} s. The setting is "timeout".')


def too_long(limit: int) -> CallFailed:
    return unusable(f'it is longer than "max_reply_bytes", which is {limit}')


def _is_daily(body: bytes) -> bool:
    """The first period named is the limit's, and the rest may be an offer. Google lists all limits hit."""
    first = _PERIOD.search(body)
    return bool(first and first["day"]) or b"PerDay" in body


def _asked_wait(headers: Mapping[str, str], body: bytes) -> float | None:
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1.0)):
        try:
            seconds = float(headers.get(name, "")) * unit
        except ValueError:
            continue
        if math.isfinite(seconds):
            return max(0.0, seconds)
    if delay := _RETRY_DELAY.search(body):  # Google's way.
        return float(delay[1])
    return _seconds_until(headers.get("retry-after", ""))


def _seconds_until(date: str) -> float | None:
    from email.utils import parsedate_to_datetime

    try:
        return max(0.0, round(parsedate_to_datetime(date).timestamp() - time.time(), 3))
    except (ValueError, OverflowError):
        return None
