import time
from email.utils import formatdate

import pytest

from blindtest.errors import InputError
from blindtest.runtime.endpoints import is_loopback, origin_of, read_secret, refusal, refuse_echo


@pytest.mark.parametrize(
    ("url", "origin"),
    [
        ("HTTPS://Models.Example:443/v1", "https://models.example"),
        ("http://localhost:11434/v1/", "http://localhost:11434"),
        ("http://[::1]:80?x=1", "http://[::1]"),
        ("https://models.example/@other.example", "https://models.example"),
    ],
)
def test_an_origin_has_one_spelling(url, origin):
    assert origin_of(url) == origin


@pytest.mark.parametrize(
    "url",
    [
        "localhost:8080",
        "file:///notes",
        "https://good.example@bad.example/",
        "https://good.example\\@bad.example/",
        "https://good.example#@bad.example/",
        "https://gоod.example/",
        "https://good.example/\x00",
        "http://good.example:99999/",
        "http://good..example/",
        "http://127.0.0.999/",
        "http://[:::]/",
    ],
)
def test_an_address_that_is_malformed_or_could_be_read_two_ways_is_refused(url):
    with pytest.raises(ValueError, match="an address must look like"):
        origin_of(url)


def test_only_this_machine_is_loopback():
    assert is_loopback("http://127.0.0.1:8080")
    assert not is_loopback("http://127.0.0.1.example")


@pytest.mark.parametrize(
    ("headers", "wait"),
    [
        ({"retry-after-ms": "250", "retry-after": "9"}, 0.25),
        ({"retry-after": "1.5"}, 1.5),
        ({"retry-after": "-4"}, 0),
        ({"retry-after": "Wed, 21 Oct 2015 07:28:00 GMT"}, 0),
        ({"retry-after": "nan"}, None),
        ({"retry-after": "soon"}, None),
        ({}, None),
    ],
)
def test_the_wait_is_read_in_every_form(headers, wait):
    assert refusal("it", 429, headers, b"").wait == wait


def test_a_wait_may_be_a_date():
    headers = {"retry-after": formatdate(time.time() + 3600, usegmt=True)}
    assert refusal("it", 503, headers, b"").wait == pytest.approx(3600, rel=0.1)


@pytest.mark.parametrize(
    ("status", "kind", "lasting"),
    [
        (307, "provider_error", True),
        (400, "provider_error", True),
        (402, "quota", False),
        (403, "auth", False),
        (408, "provider_error", False),
        (409, "provider_error", False),
        (502, "provider_error", False),
    ],
)
def test_each_status_has_its_kind(status, kind, lasting):
    error = refusal("it", status, {}, b"")
    assert (error.failure.kind, error.failure.status, error.lasting) == (kind, status, lasting)


def test_a_pasted_key_loses_its_line_end_and_a_damaged_one_is_not_shown(monkeypatch):
    monkeypatch.setenv("SOME_KEY", "made-up\n")
    assert read_secret("SOME_KEY", "here") == "made-up"
    monkeypatch.setenv("SOME_KEY", "made\nup")
    with pytest.raises(InputError, match="SOME_KEY holds a character") as caught:
        read_secret("SOME_KEY", "here")
    assert "made" not in str(caught.value)


def test_a_key_is_noticed_anywhere_in_a_reply_but_a_placeholder_is_not():
    refuse_echo({"answer": "none"}, ["none"])
    with pytest.raises(ValueError, match="repeats the key"):
        refuse_echo({"cited": ['see made"up"key']}, ['Bearer made"up"key'])
