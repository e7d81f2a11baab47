"""Credentials, profiles and regions, against a stand-in for S3 that checks each signature."""

import re

import pytest

from support import web
from support.reading import file_pipeline, next_samples
from support.s3 import KEY_ID, SECRET_KEY, authorization

PROFILE_KEYS = f"aws_access_key_id = {KEY_ID}\naws_secret_access_key={SECRET_KEY}\n"


class Bucket:
    region = "us-east-1"
    secret_key = SECRET_KEY
    token = None

    def __call__(self, request):
        given = request.headers.get("authorization", "")
        names = [name for name in request.headers if re.match("host$|x-amz-", name)]
        signed = {name: request.headers[name] for name in names}
        if given and f"/{self.region}/" not in given:
            return self.wrong_region()
        keys = self.region, KEY_ID, self.secret_key
        if not given or given != authorization("GET", request.target, signed, *keys):
            return web.s3_error(403, "AccessDenied")
        token = request.headers.get("x-amz-security-token")
        if token != self.token:
            return web.s3_error(400, "ExpiredToken", f"<Token-0>{token}</Token-0>")
        return web.Answer(200, request.name.encode())

    def wrong_region(self):
        return web.s3_error(400, "AuthorizationHeaderMalformed", f"<Region>{self.region}</Region>")


@pytest.fixture(autouse=True)
def server(monkeypatch, tmp_path):
    web.isolate(monkeypatch, tmp_path)
    (tmp_path / ".aws").mkdir()
    with web.Server(Bucket()) as running:
        monkeypatch.setenv("AWS_ENDPOINT_URL", running.url)
        yield running


@pytest.fixture
def no_keys(monkeypatch):
    monkeypatch.delenv("AWS_ACCESS_KEY_ID")
    monkeypatch.delenv("AWS_SECRET_ACCESS_KEY")


def read(key="a.jpg"):
    return next_samples(file_pipeline(files=[f"s3://bucket/{key}"]))[0][0]


def statuses(server):
    return {status for _, status in server.log}


@pytest.mark.parametrize("key", ["day=1/a b+c?d#e%41.jpg", "a/../b//c.jpg"])
def test_a_key_is_sent_as_it_is(key):
    assert read(key) == f"bucket/{key}"


def test_signatures_hold_at_every_length(server, monkeypatch):
    """The hash works in blocks of 64 bytes, and a key longer than one is hashed first."""
    server.answer.secret_key = "long" * 20
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", server.answer.secret_key)
    names = ["x" * length for length in range(1, 66)]
    pipeline = file_pipeline(len(names), file_root="s3://bucket", files=names)
    assert [text for text, _ in next_samples(pipeline)] == [f"bucket/{name}" for name in names]


def test_the_session_token_is_signed_and_never_shown(server, monkeypatch):
    monkeypatch.setenv("AWS_SESSION_TOKEN", "private/token==")
    with pytest.raises(RuntimeError, match="400 ExpiredToken") as error:
        read()
    assert "private" not in str(error.value)
    server.answer.token = "private/token=="
    assert read() == "bucket/a.jpg"


@pytest.mark.usefixtures("no_keys")
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_named_profile_from_both_files(server, monkeypatch, tmp_path, encoding):
    server.answer.region = "eu-west-2"
    config = (
        "[default]\nregion = us-west-1\n"
        "[profile  team ] # ours\ns3 =\n  region = nested\n; region = old\n"
        "REGION = eu-west-2 # London\naws_secret_access_key = overridden\n"
    )
    credentials = f"[team]\n{PROFILE_KEYS}\n[other]\naws_access_key_id = other\n"
    for name, text in [("config", config), ("credentials", credentials)]:
        (tmp_path / ".aws" / name).write_text(text.replace("\n", "\r\n"), encoding)
    monkeypatch.setenv("AWS_PROFILE", "team")
    assert read() == "bucket/a.jpg"
    assert statuses(server) == {200}


def test_variables_win_over_the_profile(server, monkeypatch, tmp_path):
    (tmp_path / "settings").write_text("[default]\nregion=a\naws_access_key_id=b\nendpoint_url=c")
    monkeypatch.setenv("AWS_CONFIG_FILE", "~/settings")
    monkeypatch.setenv("AWS_DEFAULT_REGION", "us-east-1")
    monkeypatch.setenv("AWS_ENDPOINT_URL", "overridden")
    monkeypatch.setenv("AWS_ENDPOINT_URL_S3", f"{server.url}/")
    assert read() == "bucket/a.jpg"
    assert statuses(server) == {200}


@pytest.mark.usefixtures("no_keys")
def test_renewed_keys_are_picked_up(server, tmp_path):
    def issue(token):
        text = f"[default]\n{PROFILE_KEYS}aws_session_token = {token}\n"
        (tmp_path / ".aws" / "credentials").write_text(text)
        server.answer.token = token

    issue("first")
    pipeline = file_pipeline(file_root="s3://bucket", files=["a.jpg"])
    issue("second")
    assert next_samples(pipeline) == [("bucket/a.jpg", 0)]
    assert 400 in statuses(server)


@pytest.mark.parametrize("told_in", ["body", "header"])
def test_the_bucket_s_region_is_learnt(server, told_in):
    server.answer.region = "ap-south-1"
    if told_in == "header":
        moved = web.s3_error(301, "PermanentRedirect", **{"x-amz-bucket-region": "ap-south-1"})
        server.answer.wrong_region = lambda: moved
    assert read() == "bucket/a.jpg"


def test_credentials_do_not_follow_a_redirect(server, monkeypatch):
    monkeypatch.setenv("AWS_SESSION_TOKEN", "token")
    with web.Server(web.from_files({"copy": b"moved"})) as other:
        server.answer = lambda _: web.Answer(307, headers={"location": f"{other.url}/copy"})
        assert read() == "moved"
    assert not any(re.match("auth|x-amz", name) for sent, _ in other.log for name in sent.headers)


def test_signing_can_be_switched_off(server, monkeypatch):
    monkeypatch.setenv("AWS_NO_SIGN_REQUEST", "1")
    with pytest.raises(RuntimeError, match="anonymous"):
        read()
    assert "authorization" not in server.log[0][0].headers


@pytest.mark.parametrize(
    ("variables", "message"),
    [
        ({"AWS_PROFILE": "absent"}, 'profile "absent" is in neither'),
        ({"AWS_PROFILE": "sso"}, "uses sso_session, which is not supported"),
        ({"AWS_ACCESS_KEY_ID": KEY_ID}, "but have only one"),
        ({"AWS_REGION": "a/b"}, "not the name of an AWS region"),
        ({"AWS_ENDPOINT_URL": "127.0.0.1:9000"}, "must begin with https:// or http://"),
    ],
)
@pytest.mark.usefixtures("no_keys")
def test_wrong_settings_are_refused(server, monkeypatch, tmp_path, variables, message):
    (tmp_path / ".aws" / "config").write_text("[profile sso]\nsso_session = work\n")
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    with pytest.raises(RuntimeError, match=message):
        file_pipeline(file_root="s3://bucket", files=["a.jpg"])
    assert not server.log


@pytest.mark.parametrize(
    "body",
    [
        b"",
        b"<html>Welcome</html>",
        b"<ListBucketResult><Contents><Key>a.jpg</Key>",
        b"<ListBucketResult><IsTruncated>true</IsTruncated></ListBucketResult>",
        b"<ListBucketResult><IsTruncated>true</IsTruncated>"
        b"<NextContinuationToken>same</NextContinuationToken></ListBucketResult>",
    ],
)
def test_a_broken_listing_is_an_error(server, body):
    server.answer = lambda _: web.Answer(200, body)
    with pytest.raises(RuntimeError, match=r'cannot list the folder "s3://bucket/": the server'):
        file_pipeline(file_root="s3://bucket")


def test_a_long_session_token(server, monkeypatch):
    server.answer.token = "t" * 7000
    monkeypatch.setenv("AWS_SESSION_TOKEN", server.answer.token)
    assert read() == "bucket/a.jpg"


@pytest.mark.parametrize(
    "code", ["ThrottlingException", "KMS.ThrottlingException", "RequestLimitExceeded", "SlowDown"]
)
def test_throttling_is_waited_out_whatever_its_status(server, code):
    server.answer = lambda _: web.s3_error(400, code)
    with pytest.raises(RuntimeError, match=rf"HTTP 400 {code} \(attempt 2 of 2\)"):
        file_pipeline(files=["s3://bucket/a.jpg"], remote_attempts=2).run()


def test_a_refusal_by_kms_is_named_and_final(server):
    server.answer = lambda _: web.s3_error(400, "KMS.DisabledException")
    with pytest.raises(RuntimeError, match=r"HTTP 400 KMS\.DisabledException(?! \(attempt)"):
        read()


def test_an_error_in_place_of_a_listing_is_tried_again(server):
    server.answer = lambda _: web.s3_error(200, "InternalError")
    with pytest.raises(RuntimeError, match=r"HTTP 200 InternalError \(attempt 2 of 2\)"):
        file_pipeline(file_root="s3://bucket", remote_attempts=2)


def test_an_object_may_look_like_an_error(server):
    answer = web.s3_error(200, "InternalError")
    server.answer = lambda _: answer
    assert read() == answer.body.decode()
