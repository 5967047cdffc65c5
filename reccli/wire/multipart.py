"""Reads multipart/form-data, in which uploads are sent.

The boundary is in the body's first line, so no header is needed.
"""

import re
from typing import NamedTuple

_FIRST_LINE = re.compile(r"\s*--([\w'()+,./:=?-]{1,70})\r?\ncontent-", re.IGNORECASE)


class FormField(NamedTuple):
    name: str
    data: bytes
    headers: dict[str, str]  # all but the disposition
    filename: str | None


def boundary(body: str) -> str | None:
    first_line = _FIRST_LINE.match(body)
    if first_line:
        return first_line[1]
    return None


def read(body: str) -> list[FormField] | None:
    if not boundary(body):
        return None
    import email
    import email.policy

    head = f'Content-Type: multipart/form-data; boundary="{boundary(body)}"\r\n\r\n'
    form = email.message_from_bytes((head + body).encode("utf-8", "surrogateescape"), policy=email.policy.HTTP)
    if form.defects or (form.epilogue or "").strip():
        return None
    fields = []
    for part in form.iter_parts():
        data = part.get_payload(decode=True)
        if not isinstance(data, bytes):
            return None
        headers = {name.lower(): str(value) for name, value in part.items()}
        headers.pop("content-disposition", None)
        name = str(part.get_param("name", "", header="content-disposition"))
        fields.append(FormField(name, data, headers, part.get_filename()))
    return fields
