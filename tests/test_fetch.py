import hashlib
import io
import json
import tarfile
import threading
import zipfile
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from howsaid import cli
from howsaid.corpora import fetch
from howsaid.errors import InputError

CLIP = "Actor_01/03-01-01-01-01-01-01.wav"


@pytest.fixture
def serve(tmp_path):
    """Publishes one file, with a record like Zenodo's, on this machine."""
    (folder := tmp_path / "server").mkdir()
    server = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder))
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    base = f"http://127.0.0.1:{server.server_port}"

    def publish(content, name="c.zip", *, served=None, record=True):
        (folder / name).write_bytes(served or content)
        entry = {
            "key": name,
            "checksum": f"md5:{hashlib.md5(content).hexdigest()}",
            "links": {"self": f"{base}/{name}"},
        }
        (folder / "record").write_text(json.dumps({"files": [entry]}))
        return fetch.Source(
            "ravdess", "CC BY-NC-SA 4.0", f"{base}/record" if record else base, (name,), record
        )

    yield publish
    server.shutdown()


def zipped(*names):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for name in names:
            archive.writestr(name, "sound")
    return content.getvalue()


def test_fetch_shows_the_licence_and_unpacks_once(serve, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(fetch, "SOURCES", {"ravdess": serve(zipped(CLIP))})
    assert cli.main(["fetch", "ravdess", str(tmp_path / "data")]) == 0
    assert "CC BY-NC-SA 4.0" in capsys.readouterr().out
    assert (tmp_path / "data" / CLIP).read_text() == "sound"
    assert cli.main(["fetch", "ravdess", str(tmp_path / "data")]) == 1


def tar_with_a_link_outside():
    with tarfile.open(fileobj=(content := io.BytesIO()), mode="w:xz") as tar:
        link = tarfile.TarInfo("link")
        link.type, link.linkname = tarfile.SYMTYPE, "../../outside"
        tar.addfile(link)
    return content.getvalue()


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        (zipped(CLIP), {"served": zipped(CLIP, "more")}, "does not match"),
        (zipped(CLIP).replace(b"sound", b"noise"), {"record": False}, "CRC"),
        (zipped(CLIP, "../outside"), {}, "outside its folder"),
        (tar_with_a_link_outside(), {"name": "c.tar.xz"}, "outside"),
        (zipped("readme.txt"), {}, "no audio laid out like"),
    ],
    ids=["checksum", "damaged", "path", "link", "another corpus"],
)
def test_what_is_not_the_corpus_leaves_nothing_behind(serve, tmp_path, content, options, cause):
    with pytest.raises(InputError, match=cause):
        fetch.fetch(serve(content, **options), tmp_path / "into/data")
    assert not list((tmp_path / "into").iterdir())
