"""Emoji, which some authors use on every line and others never."""

import re

import pcre2

_PASSED = "✅✔✓☑🟢"
_FAILED = "❌✖✗✘❎🔴⛔🚫"
_WARNING = "⚠"
# Arrows, and signs such as × and ™, are part of a sentence and stay.
_PICTURES = "\U0001f000-\U0001faff\u2600-\u2793\u2795-\u2797\u2b50\u2b55\u231a\u231b\u23e9-\u23fa\u2139\u203c"
_JOINERS = "\ufe0f\u200d\u20e3\U000e0020-\U000e007f"
_EMOJI = re.compile(rf"[{_PICTURES}\ufe0f][{_JOINERS}]*+(?P<space> *+)")
_SHORTCODE = re.compile(r":(?<!\S:)([a-z][a-z0-9_]{2,40}|x|[+-]1):(?!\S)")
_SHORTCODES = {"white_check_mark": "✅", "heavy_check_mark": "✅", "x": "❌", "warning": "⚠"}
_PICTURE_OR_SHORTCODE = pcre2.compile(rf"[{_PICTURES}\N{{U+FE0F}}]|:[a-z0-9_+-]++:")


def may_hold_emoji(text: str) -> bool:
    """Tell quickly whether any part of a text needs the functions below."""
    return _PICTURE_OR_SHORTCODE.search(text) is not None


def without_emoji(text: str) -> str:
    """Remove every emoji, as suits a title or a heading."""
    return _EMOJI.sub(_gap, _with_pictures(text))


def emoji_as_words(text: str, *, starts_line: bool) -> str:
    """Put words for the emoji that give a result, such as a test's, and remove the others."""

    def word(emoji: re.Match[str]) -> str:
        sign, space = emoji[0][0], emoji["space"]
        if sign in _PASSED:
            # Before a statement, a tick is only a bullet.
            is_bullet = starts_line and emoji.start() == 0 and emoji.string[emoji.end() :][:1].isalpha()
            return "" if is_bullet else f"(ok){space}"
        if sign in _FAILED:
            return f"(not ok){space}"
        return f"(warning){space}" if sign in _WARNING else _gap(emoji)

    return _EMOJI.sub(word, _with_pictures(text))


def _with_pictures(text: str) -> str:
    """Turn GitHub's shortcodes, such as :rocket:, into emoji. Only those that give a result differ."""
    return _SHORTCODE.sub(lambda code: _SHORTCODES.get(code[1], "🙂"), text) if ":" in text else text


def _gap(emoji: re.Match[str]) -> str:
    follows_space = emoji.string[emoji.start() - 1 : emoji.start()] == " "
    return "" if follows_space else emoji["space"]
