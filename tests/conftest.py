import os
from pathlib import Path

import pytest
from hypothesis import settings

from howsaid.store import Workplace

os.environ.update(OMP_NUM_THREADS="1", OMP_WAIT_POLICY="PASSIVE")  # Tests run side by side.
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")

SHARED = Path(__file__).parents[2] / "shared"


@pytest.fixture(scope="session")
def shared():
    if not SHARED.is_dir():
        pytest.skip("needs the test corpora in ../shared")
    return SHARED


@pytest.fixture
def place(tmp_path):
    return Workplace(tmp_path / "store", 1)


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
    from checkpoints import save_encoder

    return save_encoder("wav2vec2-base", tmp_path_factory.mktemp("encoder"))
