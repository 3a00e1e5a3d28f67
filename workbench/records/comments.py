"""Whether a change touches code, or only comments and layout."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import groupby
from pathlib import PurePosixPath

from pygments.lexer import Lexer
from pygments.lexers import TextLexer, get_lexer_for_filename
from pygments.token import Comment, String
from pygments.util import ClassNotFound

from workbench.records.patches import patch_lines

_INDENTED = {"Python", "Cython", "Mojo", "YAML", "Makefile", "Haskell", "FSharp", "Nimrod", "CoffeeScript"}
_DIRECTIVES = (Comment.Preproc, Comment.PreprocFile, Comment.Hashbang)
_STARRED = re.compile(r"\s*(\*(\s.*|/.*)?)?")


def changes_code(path: str, patch: str) -> bool:
    """False when a file's patch alters nothing but comments, blank lines and white space."""
    return any(_code(path, old) != _code(path, new) for old, new in _hunks(patch))


def code_lines(path: str, text: str) -> list[str]:
    """Each line of a file without its comments and white space, so a line with no code is empty.

    White space stays where it has meaning: in strings, and as the indentation of Python and its like.
    """
    lexer = _lexer(path)
    text = text.replace("\r", " ")
    lines = "".join(_code_tokens(lexer, text + "\n")).split("\n")
    indents = (
        line[: len(line) - len(line.lstrip())] if lexer.name in _INDENTED else "" for line in text.split("\n")
    )
    return [code.rstrip() and indent + code.rstrip() for indent, code in zip(indents, lines, strict=False)]


def _code_tokens(lexer: Lexer, text: str) -> Iterator[str]:
    last = ""
    for _, kind, token in lexer.get_tokens_unprocessed(text):
        # Pygments takes any triple-quoted string that starts a line for a docstring, even an argument.
        docstring = kind in String.Doc and not (
            token.endswith(('"""', "'''")) and last.endswith(tuple("([,"))
        )
        if docstring or (kind in Comment and kind not in _DIRECTIVES):
            yield "\n" * token.count("\n")
        else:
            last = token.strip() or last
            yield token if kind in String else re.sub(r"[^\S\n]+", "", token)


def _hunks(patch: str) -> Iterator[tuple[str, str]]:
    """The text of each hunk, before and after."""
    for is_header, group in groupby(patch_lines(patch), lambda line: line.kind == "hunk"):
        if not is_header:
            lines = list(group)
            yield (
                "".join(f"{line.text}\n" for line in lines if line.old is not None),
                "".join(f"{line.text}\n" for line in lines if line.new is not None),
            )


def _code(path: str, hunk: str) -> str:
    lexer = _lexer(path)
    lines = filter(None, code_lines(path, _with_whole_comments(hunk, lexer)))
    return ("\n" if lexer.name in _INDENTED else "").join(lines)


def _with_whole_comments(hunk: str, lexer: Lexer) -> str:
    """A hunk may begin or end inside a comment, which a lexer would take for code."""
    if lexer.name == "Python":
        first = re.match(r'(?s).*?"""[ \t]*\n?', hunk)
        opened = '"""' + hunk if first and _closes(first[0], hunk) else hunk
        return opened + '"""' * (opened.count('"""') % 2)
    if not _has_block_comments(lexer):
        return hunk
    if _STARRED.fullmatch(first_line := hunk.lstrip().partition("\n")[0]) and first_line:
        starred = re.match(r"(?:[ \t\r]*(?:\*.*)?\n)*", hunk)
        assert starred
        if "*/" in starred[0] or starred[0] == hunk:
            hunk = "/* " + hunk
    return hunk + "*/" if re.search(r"(?m)^[ \t]*/\*", hunk.rpartition("*/")[2]) else hunk


def _closes(up_to_quotes: str, hunk: str) -> bool:
    """Whether a hunk's first triple quotes end a docstring, rather than begin one."""
    before = up_to_quotes.rpartition('"""')[0]
    if not up_to_quotes.endswith("\n") or before.rstrip().endswith((*":([,=+", "= f", "= r")):
        return False
    return bool(before.strip()) or hunk.count('"""') % 2 == 1


@cache
def _has_block_comments(lexer: Lexer) -> bool:
    return not "".join(_code_tokens(lexer, "/* a */\n")).strip()


def _lexer(path: str) -> Lexer:
    name = PurePosixPath(path)
    return _lexer_for(f"file{name.suffix}" if name.suffix else name.name)


@cache
def _lexer_for(name: str) -> Lexer:
    try:
        # PHP's lexer would otherwise read everything before `<?php` as a page's text.
        return get_lexer_for_filename(name, startinline=True)
    except ClassNotFound:
        return TextLexer()
