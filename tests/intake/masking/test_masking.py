import json
import re
import socket

import pytest
from hypothesis import given
from hypothesis import strategies as st

from blindtest.errors import InputError
from blindtest.intake.masking.masker import Masker
from blindtest.intake.masking.rules import Rule, everywhere
from blindtest.intake.masking.secret_patterns import RULES

from support.imports import read, write_csv, write_json

# Put together here, so that no file holds anything shaped like a secret.
RANDOM = "a1B2" * 9
PEM = "\n".join(["-----BEGIN " + "PRIVATE KEY-----", RANDOM, "-----END " + "PRIVATE KEY-----"])


@pytest.mark.parametrize(
    ("template", "value", "kind"),
    [
        ("Write to {}.", "dana.o'neil+db@example.org", "email"),
        ("<{}>", "jörg@müller.example", "email"),
        ("Ring {} today", "+44 20 7946 0958", "phone"),
        ("Ring {}.", "(415) 555-0132", "phone"),
        ("Ring {}, please", "415-555-0132", "phone"),
        ("Phone: {}", "0171 2345678", "phone"),
        ("use {} here", "ghp" + "_" + RANDOM, "key"),
        ("use {} here", "AK" + "IA" + "A1B2" * 4, "key"),
        ("use {} here", "sk" + "-proj-" + RANDOM, "key"),
        ("Authorization: Bearer {}", RANDOM, "key"),
        ('"api_key": "{}"', RANDOM, "key"),
        ("https://example.org/v1?token={}&page=2", RANDOM, "key"),
        ("key:\n{}\nthen", PEM, "key"),
        ("postgres://app:{}@db.example.org/shop", "p@ss!word", "password"),
        ("redis://:{}@localhost:6379", "opensesame", "password"),
        ("PGPASSWORD={} psql", "opensesame", "password"),
        ("my password is {}.", "open4me", "password"),
        ("See {}.", "https://example.atlassian.net/browse/OPS-12", "link"),
        ("([x]({}))", "https://github.com/o/r/pull/12#top", "link"),
        ("on {} now", "http://10.1.2.3:8080/health", "link"),
        ("on {} now", "https://wiki.corp.example.org/db", "link"),
        ("ssh to {}.", "db-1.prod.internal", "host"),
        ("on {}:8080", "jenkins.example.internal", "host"),
        ("on {}", "db01.corp.example.com", "host"),
        ("cannot connect to {} today", "10.2.3.4", "host"),
        ("from {}.", "192.168.1.20", "host"),
        ("See {}.", "example.zendesk.com/agent/tickets/12", "link"),
        ("See {}.", "https://support.example.com/hc/en-us/requests/123", "link"),
        ("/reset?to={}&a=1", "dana%40example.org", "email"),
        ("{} is mine", "415 555 0132", "phone"),
        ("{} is mine", "07700 900123", "phone"),
        ("<tel:{}>", "+14155550132", "phone"),
        ("my number is {}", "555-0132", "phone"),
        ("Pedido retrasado. Teléfono: {}", "91 000 00 01", "phone"),
        ("電話：{}", "0312345678", "phone"),
        ("Ring {} today", "+376 712 345", "phone"),
        ("Ring {} today", "+4930123456", "phone"),
        ("Ring {} today", "090-1234-5678", "phone"),
        ("Ring {} today", "(11) 96123-4567", "phone"),
        ("Ring {} today", "01512 3456789", "phone"),
        ("I pasted {} there", RANDOM, "key"),
        ("run --token {}", "0f3a" * 8, "key"),
        ("https://{}@example.org/r.git", "0f3a" * 8, "key"),
        ("curl -s -u admin:{} localhost", "opensesame", "password"),
        ("<password>{}</password>", "opensesame", "password"),
        ('"password": "{}"', "open sesame now", "password"),
        ("Password:- {}", "Qw7madeUp@42", "password"),
        ("<b>Passwort:</b> {}<br>", "Wint3r#2031", "password"),
        ("İyi günler, şifre: {}", "Bogaz!3434", "password"),
        ("my password is {}", "hunter2", "password"),
        ("Contraseña: {}", "girasol", "password"),
        ("我的密码是{}，无法登录", "Chang6cheng", "password"),
        ("the password for the test account is {}, I think", "Sunfl0wer#9", "password"),
        ('my passphrase is "{}"', "purple monkey dishwasher", "password"),
        ("||User||Password||Note||\n|qa_admin1|{}|since2031|", "Kite88!fly", "password"),
        ("<name>db.ConnectionPassword</name>\n<value>{}</value>", "hiv3Meta", "password"),
        ("user[password]={}&a=1", "opensesame", "password"),
        ("CREATE USER app IDENTIFIED BY '{}';", "opensesame", "password"),
        ("Clé API : {}", "0f3a" * 8, "key"),
        ("mailchimp rejects {}.", "0f3a" * 8 + "-us" + "14", "key"),
        ("/bot{}/getMe", "12345678" + ":AA" + RANDOM[:33], "key"),
        ("use {} here", "SG" + "." + RANDOM[:22] + "." + RANDOM + "a" * 7, "key"),
        ("use {} here", ".".join(["ey" + "J" + RANDOM] * 3), "key"),
        ("请联系{}谢谢", "wang.li@example.cn", "email"),
        ("卡号{}被拒绝", "5555555555554444", "card"),
        ("Llamar al {} por la tarde", "600 000 001", "phone"),
        ("user: dana\npassword: {}\n", "opensesame", "password"),
    ],
)
def test_a_private_value_is_replaced_and_counted_but_never_printed(template, value, kind):
    masker = Masker()
    masked = masker.mask(template.format(value))
    assert re.sub(r"-[0-9a-f]{5}\]", "]", masked) == template.format(f"[{kind}]")
    assert masker.counts == {kind: 1}
    assert value not in masker.notes()[0]


@pytest.mark.parametrize(
    "text",
    [
        "PostgreSQL 15.4.1, Oracle 10.2.0.4, build 1.2.3+20240101, react@18.2.0, pkg@1.0.0-beta.rc",
        "ORA-00942, see ORA-12541, error #1045, SQLSTATE 23505, CVE-2024-3094, UTF-8, SHA-256, 0x80070005",
        "at jdk.internal.reflect.Method.invoke(Method.java:566)\nat a.B@1f3c.run(B.java:12)",
        '#0 0x00007f in main () at a.c:3\n#12 /srv/index.php(17): run()\n"main" #14139 daemon prio=5',
        "2024-03-01 12:00:01.123 +0100 took 1234567890 ns, rows 100 200 3000, +1.23456789",
        'FATAL: password authentication failed (using password: YES); password = os.environ["P"]',
        "https://docs.python.org/3/library/re.html http://localhost:8000/x",
        "import foo.bar.internal; threading.local; com.example.internal",
        "tests pass: 12/15; Password: required",
        "commit "
        + "3f9a1c2d" * 5
        + " in _ZN5folly16LogStreamVoidifyILb1EEanERSo and TestS3AFileSystemV2Contract4Paths",
        "Invoice #10023, order #55512, +12345678 rows, call 911, upgrade to 10.2.0.4, on 01/02/2024",
        "skew +1700000000000 ms, part 0123-456-789-01, on 01-02-2024 1030, ports 8080 8443, phone model 8851",
        "order 090-1234-5678, ref: 01512 3456789, batch 0123-456-789-01",
        "git@example.org:o/r.git logo@2x.png",
        "token: unexpected_identifier, max_tokens=4096, color: #333333, step #12, sk-learn-style-estimators",
    ],
)
def test_versions_error_codes_and_stack_traces_survive(text):
    assert Masker().mask_input(text) == text


@pytest.mark.parametrize("link", ["[{0}|tel:{0}]", "[{0}](tel:{0})", "<tel:{0}|{0}>"])
def test_a_link_to_a_phone_loses_the_number_in_both_places(link):
    assert Masker().mask(link.format("600000001")) == link.format(Masker().mask("tel:600000001")[4:])


def test_one_value_has_one_placeholder_in_every_import():
    first, second = Masker().mask("Ann@example.org bob@example.org").split()
    assert first != second
    assert Masker().mask("ann@example.org") == first
    assert Masker().mask("+1 415 555 0132") == Masker().mask("(415) 555-0132")


def test_ticket_numbers_leave_inputs_but_not_truths():
    text = "Like OPS-12 and #345; see WEB-7, PR 67, ticket 8812, o/r#9. Code DB-1205."
    assert Masker().mask_input(text, {"OPS"}) == (
        "Like [redacted] and [redacted]; see [redacted], PR [redacted], ticket [redacted], o/r[redacted]. "
        "Code DB-1205."
    )
    assert Masker().mask(text) == text


def test_the_usual_spellings_of_a_ticket_need_no_cue():
    assert Masker().mask_input("GH-12, ZD-4411, Case 00123456, INC0012345 (#7)").count("[redacted]") == 5


def test_patterns_that_were_left_off_and_private_ids_are_pointed_out():
    recorded = [Masker(["acme"]).mask("Acme is down")]
    assert "--mask-pattern" in Masker().lapses(recorded)[0]
    assert Masker(["acme"]).lapses(recorded, ["react@18"]) == []
    assert "ids" in Masker().lapses([], ["dana@example.org"])[0]


def test_the_users_patterns_apply_in_any_case_and_spare_placeholders():
    masked = Masker(["acme|mail", "x*"]).mask("ACME and Acme: bob@acme.example")
    assert re.fullmatch(r"(\[masked-\w{5}\]) and \1: \[email-\w{5}\]", masked)


def unhashed(text):
    return re.sub(r"-[0-9a-f]{5}\]", "]", text)


def test_an_export_loses_its_passwords_and_phones_and_keeps_its_settings(tmp_path):
    kept = ["Role file has reset_own_password = disabled, and users cannot change it"]
    kept += ["Desk phone model #8851 has no dial tone"]
    masked = {
        "Pedido retrasado. Teléfono: 91 000 00 01": "Pedido retrasado. Teléfono: [phone]",
        "Llamar a [600000001|tel:600000001]": "Llamar a [[phone]|tel:[phone]]",
        "*Password:* Zx9madeUp77 does not work": "*Password:* [password] does not work",
        "Test login\nPassword:- Qw7madeUp@42": "Test login\nPassword:- [password]",
    } | dict(zip(kept, kept, strict=True))
    rows = [(id, text, "Reset it") for id, text in enumerate(masked)]
    batch = read(write_csv(tmp_path / "masking.csv", ("id", "input", "truth"), *rows))
    assert [unhashed(case.input) for case in batch.cases] == list(masked.values())


def test_a_structure_stays_whole_while_its_values_are_masked(tmp_path):
    pairs = [
        ({"note": "write to\nnina@example.com", "amount": 3}, {"note": "write to\n[email]", "amount": 3}),
        ({"note": "cannot log in", "password": False},) * 2,
        ({"note": "see\nhttps://github.com/a/b/issues/12\nit fails"}, {"note": "see\n[link]\nit fails"}),
        ({"password": 'a1"b2 c3', "phone": 4155550132}, {"password": "[password]", "phone": "[phone]"}),
        ({"ann@example.org": [{"pwd": "open4me"}]}, {"[email]": [{"pwd": "[password]"}]}),
        ({"name": "DB_PASSWORD", "value": "opensesame"}, {"name": "DB_PASSWORD", "value": "[password]"}),
    ]
    rows = [{"id": id, "features": given, "label": "deny"} for id, (given, _) in enumerate(pairs)]
    batch = read(write_json(tmp_path / "nested.json", rows), input=("features",))
    assert [json.loads(unhashed(case.input)) for case in batch.cases] == [masked for _, masked in pairs]


def test_a_label_that_repeats_is_not_scanned_again_from_each_place():
    seen = []
    rule = Rule("key", ("token=",), r"token=(?P<value>\S+)", seen.append, starts_at_hint=True)
    assert not list(rule.matches("token=" * 500, rule.hints))
    assert len(seen) == 1


_PIECES = (
    *(RANDOM, "ghp" + "_" + RANDOM, "a" * 18, "lee@example.org", "https://ops.lan/x", "acme.zendesk.com/t/1"),
    *("4111 1111 1111 1111", "(415) 555-0132", "030 123 456", "7", "密码", "\ud800", *" \n\t.:-_/@("),
)


@given(st.lists(st.sampled_from(_PIECES), max_size=12).map("".join))
def test_a_rule_that_is_tried_only_in_some_places_misses_nothing(text):
    for rule in RULES:
        if rule.where is not everywhere:
            anywhere = filter(rule.applies, rule.pattern.finditer(text))
            assert [match.span() for match in rule.matches(text)] == [match.span() for match in anywhere]


def test_no_key_is_sent_to_its_vendor(monkeypatch):
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("A connection was opened."))
    monkeypatch.setattr(socket, "getaddrinfo", lambda *_: pytest.fail("A name was looked up."))
    assert unhashed(Masker().mask("0f3a" * 8 + "-us" + "14")) == "[key]"


def test_a_broken_pattern_is_refused():
    with pytest.raises(InputError, match="not a regular expression"):
        Masker(["acme("])


def test_masking_can_be_turned_off_and_says_so():
    masker = Masker(["ann"], enabled=False)
    assert masker.mask_input("ann@example.org #123") == "ann@example.org #123"
    assert "off" in masker.notes()[0]


@given(st.lists(st.sampled_from(["a@example.org", "#12", "password=x1y2", "http://10.0.0.1/a", "é", "+1"])))
def test_masking_twice_changes_nothing_more(parts):
    once = Masker().mask_input(" ".join(parts))
    assert Masker().mask_input(once) == once


@pytest.mark.parametrize(
    "card",
    [
        "4111 1111 1111 1111",
        "5555-5555-5555-4444",
        "4242424242424242",
        "3782 822463 10005",
        "378282246310005",
    ],
)
def test_a_card_number_is_masked(card):
    assert Masker().mask(f"I paid with {card}.") == "I paid with [card]."


@pytest.mark.parametrize(
    "text",
    [
        "4111 1111 1111 1112 fails its check, and order 4242424242424242 took 0.4242424242424242 s",
        "The password is case-sensitive, and Bearer Authentication fails",
        "connect(password=db_password); password = config.password; PWD=/home/build1",
        "Contraseña: incorrecta\nPasswort: vergessen\n密码：不能为空\nPassword:\nLogin incorrect",
        "the password is SHA-256, in the delegation token {{AbstractS3ATokenIdentifier}}",
        "token: ERR_TOKEN_EXPIRED_401",
        "Secret: my-app-secret-v2 not found",
        "host.docker.internal is not in 192.168.0.0/16",
        "Issue: 502 Bad Gateway, then status #404 on mobile 10.2.3.1456",
        "duplicate key 550e8400e29b41d4a716446655440000",
    ],
)
def test_what_a_diagnosis_needs_is_not_masked(text):
    assert Masker().mask_input(text) == text
