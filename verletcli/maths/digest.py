"""The one hash used for states, pixels and inputs."""


def digest(*parts: bytes | memoryview) -> str:
    # Imported here because loading OpenSSL is a noticeable part of a short run.
    from hashlib import sha256

    total = sha256()
    for part in parts:
        total.update(part)
    return total.hexdigest()[:16]
