"""Requests to one GitHub server, one at a time: paged, cached, retried, and within its rate limits."""

import json
import os
import time
from collections.abc import Iterator
from itertools import count
from time import sleep
from typing import Any

import httpx
from platformdirs import user_cache_path

from workbench.records.errors import WorkbenchError
from workbench.records.json_text import storable
from workbench.records.options import option
from workbench.sources.github.cache import Cache, CachedReply
from workbench.sources.options import SourceOptions

API_VERSION = "2022-11-28"
FRESH_SECONDS = 24 * 3600
TRIES = 5
MOST_REDIRECTS = 5
LONGEST_WAIT = 3700
ODD_REPLY = (KeyError, TypeError, AttributeError, ValueError)
"""What reading a reply raises when the reply is not in the form that GitHub documents."""


class ServerUnusable(Exception):
    """No request can succeed, so the source stops where a fault in one pull request would not stop it."""


class Client:
    """Every request goes to the configured server, whatever a list, a redirect or a Link header names."""

    def __init__(self, options: SourceOptions) -> None:
        self.api = _api_url(options.api_url or os.environ.get("GITHUB_API_URL") or "https://api.github.com")
        self.token_names = token_names(self.api.host)
        token = next(filter(None, map(os.environ.get, self.token_names)), "").strip()
        if token and self.api.scheme == "http" and self.api.host not in ("127.0.0.1", "localhost", "::1"):
            raise WorkbenchError(f"{self.api}: a token is not sent in the clear. Give an https:// address.")
        if not (token.isascii() and token.isprintable()):
            raise WorkbenchError(f"${self.token_names[0]} does not hold a token. Copy it again.")
        headers = {"Accept": "application/vnd.github+json", "X-GitHub-Api-Version": API_VERSION}
        self.signed_in = bool(token)
        self.http = httpx.Client(
            headers=headers | ({"Authorization": f"Bearer {token}"} if token else {}), timeout=30
        )
        self._cache = Cache((options.cache or user_cache_path("workbench")) / "github")
        self._notify = options.notify
        self._told: set[str] = set()

    def tell_once(self, subject: str, message: str) -> None:
        if subject not in self._told:
            self._told.add(subject)
            self._notify(message)

    def serves(self, host: str | None) -> bool:
        """Whether an address with this host is on the server. github.com's API is at api.github.com."""
        own = self.api.netloc.decode()
        return host in (None, own, own.removeprefix("api."))

    def get(self, path: str) -> Any:
        return self._reply(self._url(path)).body

    def pages(self, path: str, key: str | None = None, *, fresh_for: float = FRESH_SECONDS) -> Iterator[Any]:
        """Yield the members of a listing, which some routes put under a `key`."""
        url: httpx.URL | None = self._url(path).copy_merge_params({"per_page": 100})
        seen = set()
        while url and url not in seen:
            seen.add(url)
            reply = self._reply(url, fresh_for=fresh_for)
            yield from reply.body[key] if key else reply.body
            url = url.join(reply.next_page) if reply.next_page else None

    def graphql(self, query: str, **variables: object) -> Any:
        url = httpx.URL(f"{str(self.api).removesuffix('/v3')}/graphql")
        return self._reply(url, {"query": query, "variables": variables}).body

    def _url(self, path: str) -> httpx.URL:
        return httpx.URL(f"{self.api}/{path}")

    def _reply(
        self, url: httpx.URL, query: object = None, *, fresh_for: float = FRESH_SECONDS
    ) -> CachedReply:
        key = f"{url} {json.dumps(query)}"
        kept = self._cache.get(key)
        if kept and kept.age < fresh_for:
            return kept
        response, body = self._with_retries(
            url, query, {"If-None-Match": kept.etag} if kept and kept.etag else {}
        )
        if kept and response.status_code == httpx.codes.NOT_MODIFIED:
            reply = kept._replace(fetched=time.time())
        elif response.is_success:
            reply = CachedReply(
                body, response.links.get("next", {}).get("url"), response.headers.get("etag"), time.time()
            )
        else:
            raise self._refusal(response)
        # GraphQL reports a failure with status 200.
        if not (query and "errors" in reply.body):
            self._cache.put(key, reply)
        return reply

    def _with_retries(
        self, url: httpx.URL, query: object, headers: dict[str, str]
    ) -> tuple[httpx.Response, Any]:
        """Wait out rate limits, and try again after a server's error or a reply that was cut off."""
        for tried in count(1):
            try:
                response = self._follow(url, query, headers)
                if wait := _rate_limit_wait(response, tried):
                    self._wait(wait, tried)
                    continue
                if response.is_success:
                    return response, json.loads(storable(response.text))
                if not response.is_server_error:
                    return response, None
                failure: Exception = WorkbenchError(f"GitHub answered {response.status_code} for {url.path}.")
            except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError) as error:
                failure = ServerUnusable(
                    f"cannot reach {self.api} ({error}). Check the network and {option('api_url')}."
                )
            except (httpx.RequestError, ValueError):
                failure = WorkbenchError(f"the reply for {url.path} was cut off, or was not JSON.")
            if tried >= TRIES:
                break
            sleep(2 ** (tried - 1) / 2)
        raise failure

    def _follow(self, url: httpx.URL, query: object, headers: dict[str, str]) -> httpx.Response:
        for _ in range(MOST_REDIRECTS):
            if (url.scheme, url.netloc) != (self.api.scheme, self.api.netloc):
                raise WorkbenchError(
                    f"GitHub pointed to another server, {url.netloc.decode()}, which was not asked."
                )
            response = self.http.request("POST" if query else "GET", url, json=query, headers=headers)
            if response.next_request is None:
                return response
            url = response.next_request.url
        raise WorkbenchError(f"GitHub redirected {url.path} in a circle.")

    def _wait(self, seconds: float, tried: int) -> None:
        hint = "" if self.signed_in else f" A token in ${self.token_names[0]} raises the limit."
        if tried >= TRIES or seconds > LONGEST_WAIT:
            raise ServerUnusable(f"GitHub's rate limit has not lifted. Run this again later to resume.{hint}")
        self._notify(f"Waiting {seconds:.0f} s for GitHub's rate limit. It is safe to stop and resume.{hint}")
        sleep(seconds)

    def _refusal(self, response: httpx.Response) -> Exception:
        status, token = response.status_code, f"${self.token_names[0]}"
        if status == httpx.codes.UNAUTHORIZED:
            return ServerUnusable(f"{self.api} answered 401. Put a valid token in {token}.")
        if status in (httpx.codes.NOT_FOUND, httpx.codes.GONE):
            return WorkbenchError(
                f"not found ({status}). Check the address; a private repository needs a token in {token}."
            )
        if status == httpx.codes.FORBIDDEN:
            return WorkbenchError(
                f"GitHub refused {response.url.path} (403). Give {token} read access to it."
            )
        return WorkbenchError(f"GitHub answered {status} for {response.url.path}.")


def token_names(host: str) -> tuple[str, str]:
    """Name the variables that `gh` reads for a host, so that github.com's token goes to no other server."""
    if host == "api.github.com" or host.endswith(".ghe.com"):
        return "GH_TOKEN", "GITHUB_TOKEN"
    return "GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN"


def _api_url(text: str) -> httpx.URL:
    try:
        url = httpx.URL(text.strip().rstrip("/"))
    except httpx.InvalidURL:
        url = httpx.URL()
    if url.scheme not in ("http", "https") or not url.host or url.userinfo:
        raise WorkbenchError(
            f"write {option('api_url')} as https://HOST/api/v3, with no user name or token in it."
        )
    return url


def _rate_limit_wait(response: httpx.Response, tried: int) -> float:
    """Return the seconds that GitHub's rules ask for, or 0 when this is no rate limit."""
    headers, status = response.headers, response.status_code
    in_graphql = response.request.method == "POST" and '"RATE_LIMIT' in response.text[:200]
    if status not in (403, 429) and not in_graphql:
        return 0
    if (after := headers.get("retry-after", "")).isdecimal():
        return max(int(after), 1)
    if (
        headers.get("x-ratelimit-remaining") == "0"
        and (reset := headers.get("x-ratelimit-reset", "")).isdecimal()
    ):
        return max(int(reset) - time.time(), 0) + 1
    limited = status == 429 or in_graphql or "rate limit" in response.text.lower()
    return 60.0 * 2 ** (tried - 1) if limited else 0
