import pytest

from board.guards import MAX_FORM_BYTES
from ledger import accounts, actions, sessions, tokens
from schemas.access import Role
from schemas.errors import Conflict, InputRefused
from tests.board.conftest import PASSWORD, hidden_fields


def test_the_first_link_creates_one_operator_and_then_stops_working(site):
    code, spare = accounts.invite_first(site.ledger), accounts.invite_first(site.ledger)
    form = {"name": "Ada", "password": PASSWORD, "again": PASSWORD}
    client = site.client()

    assert client.post("/setup", data={**form, "code": "another"}).status_code == 403
    assert client.post("/setup", data={**form, "code": code, "again": "a slip"}).status_code == 400
    assert client.post("/setup", data={**form, "code": code}).status_code == 303

    assert client.get("/operations").status_code == 200
    assert [client.post("/setup", data={**form, "code": each}).status_code for each in (code, spare)] == [403, 403]
    assert accounts.invite_first(site.ledger) is None


def test_no_password_token_or_session_is_stored_as_it_is_sent(site):
    secrets = [PASSWORD, site.signed_in().cookies["chargewatch_session"], tokens.add(site.ledger, "t", Role.VIEWER, "")]
    redis = site.ledger.redis
    readers = {"hash": redis.hgetall, "string": redis.get, "list": lambda key: redis.lrange(key, 0, -1)}
    stored = repr({key: readers.get(redis.type(key), str)(key) for key in redis.scan_iter()})

    assert "$argon2id$" in stored
    assert not [secret for secret in secrets if secret in stored]


def test_a_revoked_token_stops_at_once_and_both_steps_are_on_record(site):
    client = site.client("viewer", "dashboard")
    assert client.get("/metrics").status_code == 200

    tokens.revoke(site.ledger, "dashboard", "ada")

    assert client.get("/metrics").status_code == 401
    assert [action.act for action in actions.on_the_service(site.ledger, 9)] == ["grant", "revoke"]


@pytest.mark.parametrize("ending", ["expiry", "sign-out", "new password", "removal"])
def test_a_session_ends(site, ending):
    client = site.signed_in()
    cookie = client.cookies["chargewatch_session"]
    (key,) = site.ledger.redis.keys("cw:session:*")
    assert 0 < site.ledger.redis.ttl(key) <= sessions.LIFETIME_SECONDS

    if ending == "expiry":
        site.ledger.redis.pexpireat(key, 1)
    elif ending == "sign-out":
        client.post("/sign-out", data=hidden_fields(client.get("/")))
    elif ending == "new password":
        accounts.set_password(site.ledger, "ada", "something else entirely", "test")
    else:
        accounts.remove(site.ledger, "ada", "test")

    assert site.client().get("/", headers={"Cookie": f"chargewatch_session={cookie}"}).status_code == 303


def test_a_form_needs_its_sessions_token_and_the_boards_own_origin(site):
    client = site.signed_in(role="operator")
    form = {"on": "false", "csrf": hidden_fields(client.get("/operations"))["csrf"]}

    assert client.post("/operations/ai", data={"on": "false"}).status_code == 403
    assert client.post("/operations/ai", data={**form, "csrf": "é"}).status_code == 403
    assert client.post("/operations/ai", data=form, headers={"Origin": "https://example.com"}).status_code == 403
    assert client.post("/sign-in", headers={"Sec-Fetch-Site": "cross-site"}).status_code == 403
    assert "Turn off" in client.get("/operations").text

    assert client.post("/operations/ai", data=form, headers={"Origin": site.url}).status_code == 303
    assert "ada turned it off" in client.get("/operations").text


def test_after_ten_wrong_attempts_even_the_right_password_must_wait(site):
    accounts.add(site.ledger, "ada", Role.VIEWER, PASSWORD, "test")
    assert all(sessions.may_attempt(site.ledger, "ada", f"elsewhere {n}") for n in range(9))
    client = site.client()

    assert client.post("/sign-in", data={"name": "ADA", "password": "wrong"}).status_code == 401
    assert client.post("/sign-in", data={"name": "ada", "password": PASSWORD}).status_code == 429


@pytest.mark.parametrize(
    ("wanted", "reached"), [("/queues?page=2", "/queues?page=2"), ("//example.com", "/"), ("/\\example.com", "/")]
)
def test_signing_in_leads_only_to_the_boards_own_pages(site, wanted, reached):
    accounts.add(site.ledger, "ada", Role.VIEWER, PASSWORD, "test")

    response = site.client().post("/sign-in", data={"name": "ada", "password": PASSWORD, "to": wanted})

    assert response.headers["location"] == reached
    assert "HttpOnly" in response.headers["set-cookie"]


@pytest.mark.parametrize("declared", [True, False])
def test_an_oversized_body_is_refused(site, declared):
    body = b"name=" + b"a" * MAX_FORM_BYTES
    headers = {"Content-Type": "application/x-www-form-urlencoded"}

    assert (
        site.client().post("/sign-in", content=body if declared else iter([body]), headers=headers).status_code == 413
    )


def test_every_answer_forbids_inline_and_foreign_content(site):
    for path in ("/sign-in", "/nowhere", "/metrics", "/static/board.js"):
        policy = site.client().get(path).headers["content-security-policy"]

        assert "default-src 'none'" in policy
        assert "unsafe" not in policy


def test_weak_passwords_and_names_that_could_pass_for_another_are_refused(ledger):
    accounts.add(ledger, "Ada", Role.ANALYST, PASSWORD, "test")

    with pytest.raises(Conflict):
        accounts.add(ledger, " ADA ", Role.ANALYST, PASSWORD, "test")
    for name, password in (("token:ada", PASSWORD), ("", PASSWORD), ("bo", "short")):
        with pytest.raises(InputRefused):
            accounts.add(ledger, name, Role.ANALYST, password, "test")


def test_tokens_and_accounts_are_managed_from_the_command_line(service, real_ledger):
    secret = service("token", "add", "payroll", "--role", "producer").stdout
    assert tokens.holder(real_ledger, secret.removesuffix("\n")).role == "producer"
    assert service("token", "list").stdout.startswith("payroll\tproducer\t")
    service("token", "revoke", "payroll")
    assert tokens.every(real_ledger) == []

    service("account", "add", "ada", "--role", "analyst", stdin=f"{PASSWORD}\n")
    assert accounts.verified(real_ledger, "ada", PASSWORD)
