import json
from itertools import product

from workbench.records.json_text import json_values, storable

# Both halves of an emoji, and text that only looks like the escape of one.
PIECES = ["\\ud83d", "\\uDE00", "\\\\", "ud83d", "\\\\ude00", "a"]


def test_whole_surrogate_pairs_are_kept_and_lone_halves_become_question_marks():
    for pieces in product(PIECES, repeat=4):
        text = f'"{"".join(pieces)}"'
        expected = json.loads(text).encode(errors="replace").decode()
        assert json.loads(storable(text)) == expected
        assert list(json_values(f"{text} {text}")) == [expected, expected]
