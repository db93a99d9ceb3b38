import pytest

from cutline.sources.files import stored


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(params=[16, stored.BLOCK], ids=["tiny blocks", "one block"])
def any_block_size(request, monkeypatch):
    """Tiny blocks take a small file through every boundary that a large one meets."""
    monkeypatch.setattr(stored, "BLOCK", request.param)
