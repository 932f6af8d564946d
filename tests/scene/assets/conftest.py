import pytest
from scene.assets.gltf_files import File


@pytest.fixture
def file(tmp_path):
    return File(tmp_path)
