"""One connection to a model server. It tells a call that failed from a set-up that cannot work."""

from collections.abc import Mapping
from functools import cache

import httpx
import openai
from pydantic import BaseModel, Field, JsonValue, ValidationError

# Loading the certificates is slow, and every connection can share them.
_certificates = cache(httpx.create_ssl_context)


class SetupFault(Exception):
    """Every call would fail this way. Its arguments are the setting at fault and what to do."""


class CallFailed(Exception):
    pass


class Usage(BaseModel):
    prompt_tokens: int
    completion_tokens: int


class _Message(BaseModel):
    content: str | None = None


class _Choice(BaseModel):
    message: _Message


class _Completion(BaseModel):
    choices: list[_Choice] = Field(min_length=1)
    usage: Usage | JsonValue = Field(default=None, union_mode="left_to_right")
    """Servers differ here, and an answer is good without it."""


class Chat:
    def __init__(
        self, base_url: str, key: str | None, retries: int, settings: Mapping[str, object], instructions: str
    ) -> None:
        self.key, self.settings, self.instructions = key, settings, instructions
        self.has_answered = False
        # The client would fill in what is left empty from the OPENAI_* variables, meant for another server.
        unset = dict.fromkeys(("OpenAI-Organization", "OpenAI-Project"), openai.omit)
        self.client = openai.AsyncOpenAI(
            base_url=base_url,
            api_key=key or "none",
            default_headers=unset,  # type: ignore[arg-type]
            max_retries=retries,
            timeout=httpx.Timeout(None, connect=10),
            http_client=httpx.AsyncClient(verify=_certificates()),
        )

    async def complete(self, material: str) -> tuple[str, Usage | None]:
        """The model's text. The client retries 429s and 5xx with backoff, and honours Retry-After."""
        try:
            response = await self._post(material)
        except openai.APIStatusError as error:
            await self._check_the_setup(error)
            raise CallFailed(self._said(error.response)) from None
        except openai.APIConnectionError as error:
            if isinstance(error.__cause__, httpx.ConnectError | httpx.ConnectTimeout | httpx.ProxyError):
                fix = "Start the server or correct the address, and run this again."
                raise SetupFault("base_url", f"cannot reach {self.client.base_url}. {fix}") from None
            raise CallFailed("The server dropped the connection.") from None
        try:
            completion = _Completion.model_validate_json(response.content)
        except ValidationError:
            if "html" in response.headers.get("content-type", "") and not self.has_answered:
                raise SetupFault(
                    "base_url", "this is a web page. The API's address often ends in /v1."
                ) from None
            raise CallFailed(f"Not a chat completion. {self._said(response)}") from None
        self.has_answered = True
        usage = completion.usage if isinstance(completion.usage, Usage) else None
        return self._without_key(completion.choices[0].message.content or ""), usage

    async def _post(self, material: str) -> httpx.Response:
        messages = [{"role": "system", "content": self.instructions}, {"role": "user", "content": material}]
        body = {**self.settings, "messages": messages}
        return await self.client.post("/chat/completions", body=body, cast_to=httpx.Response)

    async def _check_the_setup(self, error: openai.APIStatusError) -> None:
        status, said = error.status_code, self._said(error.response)
        if status in (401, 402) or error.code == "insufficient_quota":
            raise SetupFault("api_key_env", f"name a variable that holds a working key. {said}") from None
        if status == 404:
            fix = f'check that "{self.settings["model"]}" is served at {self.client.base_url}.'
            raise SetupFault("model", f"{fix} {said}") from None
        if status != 429 and not self.has_answered:
            # The fault may be this item's, such as its length, or the set-up's: `transformers serve` gives
            # a bare 500 for an unknown model. An empty item shows which.
            try:
                await self._post("{}")
                self.has_answered = True
            except openai.APIError as second:
                if getattr(second, "status_code", None) == status:
                    key = "api_key_env" if status == 403 else "model"
                    raise SetupFault(
                        key, f"the server refuses every request as it is set up. {said}"
                    ) from None

    def _said(self, response: httpx.Response) -> str:
        return f"HTTP {response.status_code}: {' '.join(self._without_key(response.text).split())[:400]}"

    def _without_key(self, text: str) -> str:
        # Local servers take placeholders such as "none" or "x", which are no secret and occur in answers.
        return text.replace(self.key, "[key]") if self.key and len(self.key) >= 8 else text
