"""Getting the model, from a mirror that the test runs or from a folder."""

import hashlib
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from memory.recall import embedding, indexer, model_files
from memory.recall.search import rank
from tests.factories import make_memory


class Hub(BaseHTTPRequestHandler):
    def do_GET(self):
        name, wanted = self.path.rpartition("/")[2], self.headers["Range"]
        self.server.asked.append((name, wanted))
        start = int(wanted[6:-1]) if wanted and self.server.fault != "no ranges" else 0
        body = (self.server.folder / name).read_bytes()[start:]
        self.send_response(503 if self.server.fault == "down" else 206 if start else 200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        if name == "model.safetensors":
            body = {"cut": body[:1000], "wrong": body[::-1]}.get(self.server.fault, body)
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def mirror(empty_cache, make_tiny_model, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.folder, server.asked, server.fault = make_tiny_model("hub"), [], None
        checksums = {path.name: hashlib.sha256(path.read_bytes()).hexdigest() for path in server.folder.iterdir()}
        monkeypatch.setattr(model_files, "CHECKSUMS", checksums)
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}/")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def test_with_no_model_to_be_had_keywords_serve_and_status_says_why(project, mirror):
    mirror.fault = "down"
    memory = make_memory("接口超时设为五秒", project)
    indexer.start()
    while (progress := indexer.progress()).semantic == "loading" or progress.indexing:
        time.sleep(0.02)

    assert progress.semantic == "off"
    assert "HF_ENDPOINT" in progress.detail
    assert rank(project_id=project.pk, query="接口超时") == [memory.current_id]


@pytest.mark.parametrize("then", [None, "no ranges"])
def test_an_interrupted_download_goes_on_where_it_stopped(mirror, then):
    mirror.fault = "cut"
    assert not embedding.load()
    mirror.fault = then
    assert embedding.load()
    assert [wanted for name, wanted in mirror.asked if name == "model.safetensors"] == [None, "bytes=1000-"]


def test_a_file_that_fails_its_checksum_is_never_used(mirror):
    mirror.fault = "wrong"
    assert not embedding.load()
    assert "checksum" in embedding.describe()
    mirror.fault = None
    assert embedding.load()


def test_commands_use_the_cache_and_never_download(mirror):
    assert not embedding.load(download=False)
    assert mirror.asked == []
    embedding.load()
    embedding.unload()
    assert embedding.load(download=False)


def test_those_who_share_a_cache_download_once(mirror):
    with ThreadPoolExecutor() as pool:
        folders = set(pool.map(lambda _: model_files.prepare(download=True, report=len), range(3)))
    assert len(folders) == 1
    assert len(mirror.asked) == 3


def test_a_local_folder_needs_no_download(mirror, settings):
    settings.SOLOPUP_EMBEDDING = str(mirror.folder)
    assert embedding.load()
    assert embedding.embed(["text"]).shape == (1, 8)
    assert mirror.asked == []


@pytest.mark.parametrize(("config", "cause"), [(None, "config.json"), ('{"model_type": "bert"}', "only ModernBERT")])
def test_an_unusable_folder_is_reported_with_the_cause(empty_cache, make_tiny_model, settings, config, cause):
    folder = make_tiny_model("local")
    (folder / "config.json").unlink()
    if config:
        (folder / "config.json").write_text(config)
    settings.SOLOPUP_EMBEDDING = str(folder)
    assert not embedding.load()
    assert cause in embedding.describe()


def test_a_damaged_cache_is_replaced(mirror):
    (model_files.prepare(download=True, report=len) / "encoder.onnx").write_bytes(b"cut short")
    assert embedding.load()
