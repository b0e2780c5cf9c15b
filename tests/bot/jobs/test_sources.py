"""Drop folders, and addresses served on this machine."""

import asyncio
import datetime
import ipaddress
import ssl

import pytest
from aiohttp import web
from aiohttp.test_utils import RawTestServer
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from pydantic import ValidationError

from bot.jobs.schedule import sync_in_child
from bot.jobs.source_settings import Sources
from bot.jobs.sync import undo
from bot.jobs.unattended import sync_quietly
from tests.bot.jobs.registrar import GRADES
from tests.bot.jobs.test_schedule import grades


def one(grade, student="a"):
    return f"{GRADES}\n{student},2025-1,A,3,{grade}\n"


@pytest.fixture
def folder(registrar):
    registrar.configure('[sources]\npaths = ["drop"]\nsettle_seconds = 0')
    (registrar.folder / "drop").mkdir()
    return registrar.folder / "drop"


@pytest.fixture(autouse=True)
def token(monkeypatch):
    monkeypatch.setenv("COURSEWISE_SOURCE_TOKEN", "t0ken")


async def look(registrar):
    return await sync_quietly(registrar.settings.file)


def follow(registrar, server, more=""):
    registrar.configure(f'[sources]\npaths = ["{server.make_url("/grades.csv?key=k3y")}"]\n{more}')


async def test_a_later_file_corrects_an_earlier_one_that_is_still_in_the_folder(registrar, folder):
    assert await look(registrar) is None
    (folder / "z.csv").write_text(one(70) + "b,2025-1,A,3,60")
    await look(registrar)
    (folder / "a.csv").write_text(one(80) + "b,2025-1,A,3,")
    await look(registrar)
    assert await grades(registrar) == [80, 60]
    assert not (await registrar.sync()).published


async def test_files_that_arrive_together_must_agree_and_the_log_names_nobody(registrar, folder):
    for grade in (70, 80):
        (folder / f"{grade}.csv").write_text(one(grade, "secret-id"))
    failure = await look(registrar)
    assert "conflicting duplicates" in failure
    assert "secret-id" not in failure


async def test_a_file_still_being_written_waits_for_a_later_round(registrar, folder, monkeypatch):
    file, sleep = folder / "grades.csv", asyncio.sleep
    file.write_text(one(70))

    async def write_on(seconds):
        file.write_text(file.read_text() + "\n")
        await sleep(0)

    with monkeypatch.context() as patch:
        patch.setattr(asyncio, "sleep", write_on)
        assert await look(registrar) is None
    assert await grades(registrar) == []
    await look(registrar)
    assert await grades(registrar) == [70]


async def test_full_sources_are_read_together_and_drop_what_none_holds(registrar, folder):
    registrar.configure('[sources]\npaths = ["drop"]\nsettle_seconds = 0\nfull = true')
    (folder / "one.csv").write_text(one("", "a"))
    (folder / "two.csv").write_text(one("", "b") + "c,2025-1,A,3,")
    await look(registrar)
    (folder / "two.csv").write_text(one("", "b"))
    await look(registrar)
    assert [row["student_id"] for row in await registrar.export("grades")] == ["a", "b"]


@pytest.mark.parametrize("full", ["false", "true"])
async def test_an_unchanged_source_does_not_override_a_later_sync(registrar, folder, full):
    registrar.configure(f'[sources]\npaths = ["drop"]\nsettle_seconds = 0\nfull = {full}')
    (folder / "old.csv").write_text(one(60) + "c,2025-1,A,3,")
    await look(registrar)
    await registrar.sync(one(88))
    assert not (await registrar.sync()).published
    (folder / "new.csv").write_text(one("") + "b,2025-1,A,3,70")
    assert await look(registrar) is None
    marks = await grades(registrar)
    assert (marks[:2], len(marks)) == ([88, 70], 3)


async def test_a_source_whose_sync_was_undone_is_read_again_on_request(registrar, folder):
    (folder / "grades.csv").write_text(one(60))
    await look(registrar)
    await undo(registrar.settings)
    await registrar.sync()
    assert await grades(registrar) == [60]


async def test_a_dry_run_leaves_the_files_for_the_next_round(registrar, folder):
    (folder / "grades.csv").write_text(one(70))
    outcome = await registrar.sync(dry_run=True)
    assert "1 added" in "".join(outcome.lines)
    assert await grades(registrar) == []
    await look(registrar)
    assert await grades(registrar) == [70]


async def test_an_address_is_asked_with_the_token_and_only_for_something_newer(registrar):
    grade, statuses = 70, []

    async def answer(request):
        is_known = request.headers.get("If-None-Match") == f'"{grade}"'
        is_allowed = request.headers.get("Authorization") == "Bearer t0ken"
        statuses.append(401 if not is_allowed else 304 if is_known else 200)
        return web.Response(text=one(grade), status=statuses[-1], headers={"ETag": f'"{grade}"'})

    async with RawTestServer(answer) as server:
        follow(registrar, server)
        await look(registrar)
        await look(registrar)
        grade = 80
        await look(registrar)
    assert statuses == [200, 304, 200]
    assert await grades(registrar) == [80]


async def test_the_token_does_not_follow_a_redirect_to_another_server(registrar):
    async def files(request):
        return web.Response(text=one(0 if "Authorization" in request.headers else 70))

    async def redirect(request):
        return web.Response(status=302, headers={"Location": str(other.make_url("/file"))})

    async with RawTestServer(files) as other, RawTestServer(redirect) as server:
        follow(registrar, server)
        await look(registrar)
    assert await grades(registrar) == [70]


async def denied(request):
    return web.Response(status=401)


async def silent(request):
    await asyncio.Event().wait()


async def circling(request):
    return web.Response(status=302, headers={"Location": "/again"})


async def login_page(request):
    return web.Response(text="<html><body><p>Please sign in</p></body></html>")


async def cut_short(request):
    response = web.StreamResponse(headers={"Content-Length": "1000"})
    await response.prepare(request)
    await response.write(one(8).encode())
    request.transport.close()
    return response


async def oversized(request):
    response = web.StreamResponse()
    await response.prepare(request)
    await response.write(b"x" * 1_100_000)
    return response


@pytest.mark.parametrize(
    ("answer", "told"),
    [
        (denied, "COURSEWISE_SOURCE_TOKEN"),
        (silent, "timeout_seconds"),
        (circling, "redirects more than"),
        (login_page, "no column names a student"),
        (cut_short, "could not be fetched"),
        (oversized, "max_file_mb"),
    ],
)
async def test_a_failed_download_is_told_and_the_old_data_stays(registrar, answer, told):
    await registrar.sync(one(70))
    async with RawTestServer(answer) as server:
        seconds = 0.2 if answer is silent else 60
        follow(registrar, server, f"timeout_seconds = {seconds}\n[exports]\nmax_file_mb = 1")
        failure = await look(registrar)
    assert told in failure
    assert "k3y" not in failure
    assert await grades(registrar) == [70]


def self_signed(file):
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.datetime.now(datetime.UTC)
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "registrar")])
    host = x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))])
    day, pem = datetime.timedelta(days=1), serialization.Encoding.PEM
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
    certificate = builder.add_extension(host, critical=False).sign(key, hashes.SHA256())
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    file.write_bytes(certificate.public_bytes(pem) + secret)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(file)
    return context


async def test_https_needs_a_certificate_that_is_trusted(registrar, tmp_path, monkeypatch):
    async def answer(request):
        return web.Response(text=one(70))

    server = RawTestServer(answer)
    await server.start_server(ssl=self_signed(tmp_path / "registrar.pem"))
    async with server:
        follow(registrar, server)
        assert "certificate" in await look(registrar)
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "registrar.pem"))
        assert await sync_in_child(registrar.settings) is None
    assert await grades(registrar) == [70]


@pytest.mark.parametrize("address", ["http://registrar.invalid/a", "https://me:pw@127.0.0.1/a"])
def test_an_address_that_would_leak_is_no_valid_setting(address):
    with pytest.raises(ValidationError):
        Sources(paths=(address,))
