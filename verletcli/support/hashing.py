"""The one hash used for states, pixels and inputs."""

from pathlib import Path


def digest(*parts: bytes | memoryview) -> str:
    # Imported here because loading OpenSSL is a noticeable part of a short run.
    from hashlib import sha256

    total = sha256()
    for part in parts:
        total.update(part)
    return total.hexdigest()[:16]


def file_digest(path: Path) -> str:
    """The digest of a file's bytes, which are read a part at a time."""
    import hashlib

    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:16]
