import pytest

from bnengine import FileError, read


@pytest.fixture
def read_text(tmp_path):
    """Reads text or bytes from a file whose name says nothing of its format."""

    def read_text(content, name="network.txt", **options):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read(path, **options)

    return read_text


@pytest.fixture
def refusal(read_text):
    def refusal(content, name="network.txt"):
        with pytest.raises(FileError) as caught:
            read_text(content, name)
        return str(caught.value)

    return refusal
