import errno
import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from howsaid import fingerprint, store
from howsaid.errors import plain_cause
from howsaid.store import Shelf

KEYS = [str(n) for n in range(12)]


def shelf(folder, asked, fail_at=None):
    def compute(keys):
        for key in keys:
            if key == fail_at:
                raise KeyboardInterrupt
            asked.append(key)
            yield key, {"value": float(key), "vector": np.full(500, int(key), np.float32)}

    return Shelf(folder, "test", {"setting": 1}, compute)


def assert_right(table, keys):
    assert table["value"].to_pylist() == [float(key) for key in keys]
    assert table["vector"].to_pylist() == [[float(key)] * 500 for key in keys]


@given(st.lists(st.lists(st.sampled_from(KEYS), min_size=1), max_size=4))
def test_any_sequence_of_reads_gives_the_right_rows_and_computes_each_once(tmp_path_factory, reads):
    folder, asked = tmp_path_factory.mktemp("store"), []
    for keys in reads:
        assert_right(shelf(folder, asked).read(keys), keys)
    assert sorted(asked) == sorted({key for keys in reads for key in keys})


def test_an_interrupted_job_resumes(tmp_path):
    with pytest.raises(KeyboardInterrupt):
        shelf(tmp_path, [], fail_at="7").fill(KEYS)
    assert_right(shelf(tmp_path, asked := []).read(KEYS), KEYS)
    assert asked == KEYS[7:]


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: data[: len(data) // 2],
        lambda data: b"",
        lambda data: data[:4000] + bytes([data[4000] ^ 64]) + data[4001:],
    ],
    ids=["truncated", "emptied", "one bit"],
)
def test_a_damaged_part_is_computed_again(tmp_path, damage):
    shelf(tmp_path, []).fill(KEYS[:6])
    (part,) = tmp_path.rglob("*.parquet")
    shelf(tmp_path, []).fill(KEYS)
    part.write_bytes(damage(part.read_bytes()))
    assert_right(shelf(tmp_path, asked := []).read(KEYS), KEYS)
    assert asked == KEYS[:6]


def test_a_full_disk_is_named_and_leaves_no_part(tmp_path, monkeypatch):
    def write_half(table, path, **_):
        path.write_bytes(b"PAR1")
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patch, pytest.raises(OSError, match="space") as failure:  # noqa: PT012
        patch.setattr(pq, "write_table", write_half)
        shelf(tmp_path, []).fill(KEYS)
    assert "disk is full" in plain_cause(failure.value)
    assert [file.name for file in tmp_path.rglob("*") if file.is_file()] == ["identity.json"]


def test_jobs_that_share_a_shelf_get_the_right_rows(tmp_path, monkeypatch):
    monkeypatch.setattr(store, "FLUSH_BYTES", 0)
    orders = [list(np.random.default_rng(seed).permutation(KEYS)) for seed in range(4)]
    with ThreadPoolExecutor(4) as pool:
        tables = list(pool.map(lambda keys: shelf(tmp_path, []).read(keys), orders))
    for table, keys in zip(tables, orders, strict=True):
        assert_right(table, keys)


def test_a_fingerprint_follows_imported_code_but_not_its_comments(tmp_path, monkeypatch):
    monkeypatch.setattr(fingerprint, "PACKAGE", tmp_path)
    (tmp_path / "stage.py").write_text("def run():\n    from howsaid.helper import x\n")

    def digest_with(helper, bystander="y = 1"):
        (tmp_path / "helper.py").write_text(helper)
        (tmp_path / "bystander.py").write_text(bystander)
        fingerprint._scan.cache_clear()
        return fingerprint.source_digest("howsaid.stage")

    before = digest_with("x = 1")
    assert digest_with('"""Words."""\nx = (1)  # more words', "y = 2") == before
    assert digest_with("x = 2") != before
