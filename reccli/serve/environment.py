"""Works out the variables that point a command's SDKs at `serve`."""

from collections.abc import Collection, Mapping

from reccli.serve.providers import CLASHING_VARIABLES, PROVIDERS, ROUTED_BY_NAME

_DUMMY_KEY = "reccli-dummy-key"


def point_at(address: str, host: str, given: Mapping[str, str], forwarded: Collection[str]) -> dict[str, str]:
    """Return the `given` variables with ours added. A provider that is `forwarded` to needs its real key."""
    added = {"RECCLI_URL": address}
    for provider in (*PROVIDERS, *ROUTED_BY_NAME):
        added |= {name: address + path for name, path in provider.url_variables.items()}
        has_a_key = any(map(given.get, [*provider.key_variables, *provider.other_logins]))
        if not has_a_key and provider.name not in forwarded:
            added |= dict.fromkeys(provider.key_variables, _DUMMY_KEY)
    for name, other_spelling in (("NO_PROXY", "no_proxy"), ("no_proxy", "NO_PROXY")):
        listed = given.get(name) or given.get(other_spelling)
        added[name] = listed if listed == "*" else ",".join(filter(None, [listed, host]))
    return {name: value for name, value in given.items() if name not in CLASHING_VARIABLES} | added
