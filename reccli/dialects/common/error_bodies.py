"""The body with which each API reports an HTTP error."""

from http import HTTPStatus

from reccli.model import Json

_OPENAI_TYPES = {429: "rate_limit_error", 500: "server_error"}
_ANTHROPIC_TYPES = {
    401: "authentication_error",
    403: "permission_error",
    404: "not_found_error",
    413: "request_too_large",
    429: "rate_limit_error",
    500: "api_error",
    529: "overloaded_error",
}
_GOOGLE_STATUSES = {
    401: "UNAUTHENTICATED",
    403: "PERMISSION_DENIED",
    404: "NOT_FOUND",
    429: "RESOURCE_EXHAUSTED",
    500: "INTERNAL",
    503: "UNAVAILABLE",
    504: "DEADLINE_EXCEEDED",
}


def body(dialect: str | None, status: int) -> Json:
    """In OpenAI's shape for any API that has none of its own."""
    message = {known.value: known.phrase for known in HTTPStatus}.get(status, "Server error")
    family = (dialect or "").partition("-")[0]
    if family == "anthropic":
        kind = _named(_ANTHROPIC_TYPES, status, "invalid_request_error")
        return {"type": "error", "error": {"type": kind, "message": message}}
    if family == "gemini":
        name = _named(_GOOGLE_STATUSES, status, "INVALID_ARGUMENT")
        return {"error": {"code": status, "message": message, "status": name}}
    if family in ("bedrock", "cohere"):
        return {"message": message}
    if family == "ollama":
        return {"error": message}
    if family == "llm":
        return {"detail": message}
    kind = _named(_OPENAI_TYPES, status, "invalid_request_error")
    return {"error": {"message": message, "type": kind, "param": None, "code": None}}


def _named(names: dict[int, str], status: int, clients_fault: str) -> str:
    if status in names:
        return names[status]
    if status >= 500:
        return names[500]
    return clients_fault
