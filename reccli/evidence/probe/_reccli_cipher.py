"""Encrypts the requests in the probe's logs, which hold keys until reccli has scrubbed them.

A run's key is only in the environment of its processes, so the logs that a killed run leaves behind cannot be read.
The probe has nothing but Python's standard library, so SHAKE-256 serves as the stream cipher.
"""

import hashlib
import os

_NONCE_BYTES = 16


def encrypt(key: str, text: str) -> str:
    nonce = os.urandom(_NONCE_BYTES)
    return (nonce + _mix(key, nonce, text.encode())).hex()


def decrypt(key: str, encrypted: str) -> str:
    data = bytes.fromhex(encrypted)
    return _mix(key, data[:_NONCE_BYTES], data[_NONCE_BYTES:]).decode()


def _mix(key: str, nonce: bytes, data: bytes) -> bytes:
    stream = hashlib.shake_256(key.encode() + nonce).digest(len(data))
    return (int.from_bytes(data, "big") ^ int.from_bytes(stream, "big")).to_bytes(len(data), "big")
