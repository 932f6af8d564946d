import pytest

from glide.errors import MissingExtraError, OutputError, needs_extra
from glide.files import atomic_write, refuse_overwriting, write_bytes


@pytest.fixture
def earlier(tmp_path):
    path = tmp_path / "picture.png"
    path.write_text("earlier")
    return path


def write_half(path, error):
    with atomic_write(path) as file:
        file.write(b"half")
        raise error


@pytest.mark.parametrize(
    ("error", "raised"), [(KeyboardInterrupt(), KeyboardInterrupt), (OSError(28, "No space left"), OutputError)]
)
def test_an_interrupted_write_leaves_only_the_earlier_file(earlier, error, raised):
    with pytest.raises(raised):
        write_half(earlier, error)
    assert [path.read_text() for path in earlier.parent.iterdir()] == ["earlier"]


def test_replacing_a_file_keeps_its_permissions_and_the_links_to_it(earlier):
    earlier.chmod(0o600)
    link = earlier.with_name("link.png")
    link.symlink_to(earlier)
    write_bytes(link, b"new")
    assert (link.is_symlink(), earlier.read_text(), earlier.stat().st_mode & 0o777) == (True, "new", 0o600)


def test_an_output_that_is_an_input_under_another_name_is_refused(earlier):
    earlier.with_name("other.png").hardlink_to(earlier)
    with pytest.raises(OutputError, match="also an input"):
        refuse_overwriting(earlier.with_name("other.png"), earlier)


def test_a_missing_extra_says_what_to_install():
    with (
        pytest.raises(MissingExtraError, match=r"A window needs .*softglide\[window\]"),
        needs_extra("window", "A window"),
    ):
        import a_module_that_nobody_has  # noqa: F401
