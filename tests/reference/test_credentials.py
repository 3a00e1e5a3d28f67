"""The keys here are random text in each provider's shape, made when the test runs."""

import random
import string

import pytest

from workbench.reference.credentials import first_credential

BASE62 = string.ascii_letters + string.digits


@pytest.mark.parametrize(
    ("template", "length", "alphabet"),
    [
        ("token: ghp_{}", 36, BASE62),
        ("github_pat_{}", 82, BASE62 + "_"),
        ("glpat-{}", 20, BASE62),
        ("id = AKIA{}", 16, string.ascii_uppercase + "234567"),
        ('OpenAI(api_key="sk-{}")', 48, BASE62),
        ("sk-proj-{}", 156, BASE62 + "_-"),
        ("sk-ant-api03-{}", 95, BASE62 + "_-"),
        ("hf_{}", 34, string.ascii_letters),
        ("key=AIza{}", 35, BASE62),
        ("xoxb-2837461928-1928374655-{}", 24, BASE62),
        ("sk_live_{}", 24, BASE62),
        ("+-----BEGIN RSA PRIVATE KEY-----\n+{}\n", 64, BASE62 + "+/"),
        ('"-----BEGIN PRIVATE KEY-----\\n{}\\n"', 64, BASE62 + "+/"),
        ("postgres://app:{}@db.internal/app", 20, BASE62),
        ("+AWS_SECRET_ACCESS_KEY={}\n", 40, BASE62 + "+/"),
    ],
)
def test_credentials_are_found(template, length, alphabet):
    draw = random.Random(0)
    keys = [template.format("".join(draw.choices(alphabet, k=length))) for _ in range(100)]
    assert [key for key in keys if not first_credential(["ordinary", key])] == []


@pytest.mark.parametrize(
    "text",
    [
        "ghp_" + "x" * 36,
        "ghp_" + "1234567890abcdefghijklmnopqrstuvwxyz",
        "AKIA" + "IOSFODNN7EXAMPLE",
        "https://files.example/a.png?X-Amz-Credential=AKIA" + "Q7ZK2VW4XT6MBC3N%2F20260101%2Fus-east-1",
        "sk-your_api_key_goes_here_in_this_space_please",
        'class="sk-toggleable__label-arrow-with-a-long-name-and-more"',
        "hf_hub_download(repo_id=repository_identifier_for_the_model)",
        'if line == "-----BEGIN PRIVATE KEY-----":\n    return parse(line)',
        "postgres://postgres:postgres@localhost/db https://user:${TOKEN}@example.org",
        "postgres://app:mysecretpassword@db.internal/app",
        "token = getAuthenticationTokenFromEnvironmentVariables;",
        "api_key = os.environ['OPENAI_API_KEY']",
        "uses: actions/checkout@8e5e7e5ab8b370d6c329ec480221332ada57f0ab",
    ],
)
def test_code_and_placeholders_are_not(text):
    assert first_credential([text]) is None


def test_real_pull_requests_are_not(data):
    lines = (data / "pull-requests/with-diffs.jsonl").read_text(encoding="utf-8").split("\n")
    assert first_credential(lines) is None
