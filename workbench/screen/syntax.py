"""Syntax colours for comments, strings, keywords and numbers.

A hunk starts anywhere in a file and mixes two versions of it, which misleads a full lexer for the rest of
the hunk. One pattern for each language recovers at every line, in linear time, far faster than Pygments.
The patterns are PCRE2's, which compiles them to machine code and colours a whole hunk in one call.
"""

import re
import tomllib
from functools import cache
from html import escape
from itertools import groupby
from pathlib import Path
from typing import Any

import pcre2

_NOTHING = "(?!)"
_NUMBER = r"\d[\w.]*+"
_PASS_OVER = "(*SKIP)(*FAIL)"
_REST_OF_DOCSTRING = r'(?:[^"]++|"(?!""))*+(?:"""|\z)'
# These run on escaped text. Each also ends at the end of its line or hunk, so none is ever tried twice.
_FORMS = {
    "//": r"//.*",
    "#": r"#(?<!\S#).*",
    "--": r"--.*",
    "%": r"%(?<!\\%).*",
    ";": r";(?<![a-z];).*",
    "/*": r"/\*(?<![\w/*.]/\*)(?:[^*]++|\*(?!/))*+(?:\*/|\z)|\*(?<=\n \*)(?:[ /].*|$)",
    "<!--": r"&lt;!--(?:[^-]++|-(?!-&gt;))*+(?:--&gt;|\z)",
    '"': r'"(?:[^"\\\n]++|\\.?)*+(?:"|$)',
    "'": r"'(?<!\w\w\w')(?:[^'\\\n]++|\\.?)*+(?:'|$)",
    "'c'": r"'(?:[^'\\\n]|\\\w{1,9}|\\.|&\w{2,3};)'",
    "`": r"`[^`\n]*+`?",
    # Alone on its line, a triple quote more likely closes a docstring that began above the hunk.
    '"""': (
        rf' (?<=:\n ) *+"""{_REST_OF_DOCSTRING}'
        rf'|"""(?:(?<=[=(]""")|(?<== """)|(?<=:\n""")|(?![\n)]|\z)){_REST_OF_DOCSTRING}|"""'
    ),
}
DELIMITERS = ('"""', "/*", "*/", "<!--", "-->")
"""What opens or closes each of the forms above that can have several lines."""

_COLOURED_TOKEN = "<b${*MARK}>$0</b>"
_DELIMITER_IN_HTML = "|".join(re.escape(escape(each, quote=False)) for each in DELIMITERS)
_TOKEN_OF_SEVERAL_LINES = re.compile(rf'="([cs])">(?= *+(?:{_DELIMITER_IN_HTML}))[^\n<]*+\n[^<]*+')


def coloured(code: str, path: str) -> list[str]:
    """Each line of `code` as HTML. A language that we do not know stays plain."""
    html = escape(code, quote=False)
    file_name = path.rpartition("/")[2]
    suffix = file_name.rpartition(".")[2].lower()
    if pattern := _pattern(suffix):
        html = _TOKEN_OF_SEVERAL_LINES.sub(_reopened_on_each_line, pattern.sub(_COLOURED_TOKEN, html))
    return html.split("\n")


def _reopened_on_each_line(token: re.Match[str]) -> str:
    return token[0].replace("\n", f'</b>\n<b class="{token[1]}">')


@cache
def _pattern(suffix: str) -> Any:
    language = _languages().get(suffix)
    if language is None:
        return None
    comments, strings = _any_form(language["comments"]), _any_form(language["strings"])
    keywords = _any_word(language.get("keywords", "true false null"))
    names = language.get("names", _NOTHING)
    # The mark after each kind of token gives its CSS class. Keywords are the commonest kind, and have none.
    return pcre2.compile(
        rf'(?:{names})(*MARK: class="t")'
        rf'|\b(?=\w)(?:(?:{keywords})\b|{_NUMBER}(*MARK: class="n")|\w++{_PASS_OVER})'
        rf'|(?:{comments})(*MARK: class="c")|(?:{strings})(*MARK: class="s")| ++{_PASS_OVER}',
        pcre2.MULTILINE | pcre2.ASCII | (pcre2.IGNORECASE if language.get("any_case") else 0),
    )


def _any_word(words: str) -> str:
    """Group the words by their first letters, so that a word of the code is compared with few of them."""
    by_letter = groupby(sorted(words.split()), key=lambda word: word[0])
    groups = (f"{letter}(?:{'|'.join(word[1:] for word in group)})" for letter, group in by_letter)
    return "|".join(groups) or _NOTHING


def _any_form(names: str) -> str:
    return "|".join(_FORMS[name] for name in names.split()) or _NOTHING


@cache
def _languages() -> dict[str, dict[str, Any]]:
    table = tomllib.loads(Path(__file__).with_name("languages.toml").read_text(encoding="utf-8"))
    return {suffix: language for language in table.values() for suffix in language["suffixes"].split()}
