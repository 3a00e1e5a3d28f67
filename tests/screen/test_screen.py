from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import html

from workbench.records.change import BlindView, ChangedFile, Check, Issue, Omission
from workbench.records.citations import Citation
from workbench.records.item import Item, Panel
from workbench.records.patches import patch_lines
from workbench.screen import citation_line, item_html, markdown_html, stylesheet
from workbench.screen.syntax import coloured
from workbench.screen.words import marked

LIVE = (
    '</details></div></section><script>document.title="ran"</script><img src="/a" onerror="alert(1)">'
    '<style>*{display:none}</style><a href="/b">link</a> [link](/c) ![image](/d) <iframe src="/e"></iframe>'
    '<p style="background:url(/f)" class="pr-title" id="x">{{ 7 * 7 }} $html <form><input><details><table>'
)


def item(**panels):
    return Item(
        id="acme/widget#12", panels=[Panel(name=name, content=value) for name, value in panels.items()]
    )


def screen(**fields):
    return html.fromstring(item_html(item(only=BlindView(**{"title": "Retry"} | fields))))


def texts(tree, path):
    return [element.text_content() for element in tree.xpath(path)]


def everywhere(text):
    file = ChangedFile(path=f"{text}.js", previous_path=text, patch=f"@@ -1 +1 @@ {text}\n+{text}\n\\{text}")
    view = BlindView(
        title=text,
        body=text,
        files=(file,),
        issues=(Issue(title=text, body=text),),
        checks=(Check(name=text, conclusion=text),),
        related_tests=(text,),
        omitted=(Omission(what=text, characters=1),),
    )
    return item(**{text: text, "a": view, "b": view})


def test_lines_are_numbered_on_each_side():
    tree = screen(files=[ChangedFile(path="a.txt", patch="@@ -7,2 +9,2 @@ def f\r\n same\r\n-old\r\n+new\r")])
    assert [line.split() for line in texts(tree, "//div[contains(@class, 'pr-code')]/*")[1:]] == [
        ["7", "9", "same"],
        ["8", "−", "old"],
        ["10", "+", "new"],
    ]


@pytest.mark.parametrize(
    ("lines", "removed", "added"),
    [
        ("-wait(seconds, tries)\n+wait(minutes, tries)", "seconds", "minutes"),
        ("-if a < b: go(now)\n+if a > 2: go(now)", "< b", "> 2"),
        ("-send(a)\n+send(a, 'x')", "", ", 'x'"),
        ("-import os\n+raise Busy(3)", "", ""),
        ("-send(a)\n+send(b)\n+send(c)", "", ""),
    ],
)
def test_the_words_that_changed_are_marked(lines, removed, added):
    tree = screen(files=[ChangedFile(path="a.py", patch=f"@@ -1 +1 @@\n{lines}")])
    assert ["".join(texts(tree, f"//{side}//mark")) for side in ("del", "ins")] == [removed, added]


@given(st.lists(st.lists(st.sampled_from([*'"<&# 1a(', "if"])).map("".join), min_size=2, max_size=2))
def test_marks_nest_with_colours_and_never_change_the_code(codes):
    lines = marked(*coloured("\n".join(f"shared_start({code}" for code in codes), "a.py"))
    shown = ["".join(ElementTree.fromstring(f"<p>{line}</p>").itertext()) for line in lines]
    assert shown == [f"shared_start({code}" for code in codes]


def test_each_test_follows_its_source_and_the_bulk_comes_last_folded():
    patch = "@@ -1 +1 @@\n+x"
    tree = screen(
        files=[
            ChangedFile(path="uv.lock", patch=patch),
            ChangedFile(path="tests/golden/b.out", patch=patch),
            ChangedFile(path="tests/test_other.py", patch=patch),
            ChangedFile(path="tests/test_b.py", patch=patch),
            ChangedFile(path="b.py", previous_path="a.py", status="renamed"),
            ChangedFile(path="docs/a.png", status="added", binary=True),
            ChangedFile(path="c.py", patch=patch),
        ]
    )
    assert [text.strip() for text in texts(tree, "//li")] == [
        "source a.py → b.py renamed",
        "test tests/test_b.py +1 −0",
        "source c.py +1 −0",
        "test tests/test_other.py +1 −0",
        "docs docs/a.png added, binary",
        "fixture tests/golden/b.out +1 −0",
        "generated uv.lock +1 −0",
    ]
    assert tree.xpath("//div[details[not(@open)]]/@data-path") == ["tests/golden/b.out", "uv.lock"]


def test_counts_are_the_whole_files_and_what_was_not_retrieved_is_said():
    cut = ChangedFile(path="a.py", patch="@@ -1 +1 @@\n+x", additions=900, deletions=40)
    tree = screen(
        files=[cut, ChangedFile(path="b.py", not_retrieved=True)],
        omitted=[Omission(what="a.py", characters=5_000)],
        not_retrieved=["checks"],
    )
    for words in ("2 files +900 −40 or more", "a.py shown in part +900 −40", "b.py not retrieved"):
        assert words in tree.text_content()
    assert "Could not be retrieved: check results." in tree.text_content()


def test_checks_that_came_in_part_are_not_said_to_be_missing_altogether():
    tree = screen(checks=[Check(name="unit")], not_retrieved=["checks"])
    assert "Could not be retrieved: some check results." in tree.text_content()


def test_counts_that_a_format_1_view_lost_with_its_text_do_not_pass_for_the_whole():
    cut = ChangedFile(path="a.py", patch="@@ -1 +1 @@\n+x")
    text = screen(files=[cut], omitted=[Omission(what="a.py", characters=5_000)]).text_content()
    assert "1 file +1 −0 or more" in text
    assert "+1 −0 shown" in text


def test_what_was_left_out_is_said_at_the_top_and_at_the_file():
    text = screen(
        files=[ChangedFile(path="a.py")], omitted=[Omission(what="a.py", characters=5_000)]
    ).text_content()
    assert "5,000 characters are left out" in text
    assert "This diff is left out" in text


def test_a_passage_comes_first_and_only_several_views_are_named():
    view = BlindView(title="Retry")
    pair = item_html(item(a=view, b=view, task="Make it **fast**"))
    assert texts(html.fromstring(pair), "//*[@class='pr-name']") == ["Task", "A", "B"]
    assert "acme" not in pair
    assert texts(screen(), "//*[@class='pr-name']") == []


def test_only_a_passage_that_the_study_wrote_can_hold_a_link():
    cited = Citation(question="q", path='"><b>.py', start=3, end=4, note="<i>why</i>\n:::citation x")
    text = f"**Before**\n{citation_line(cited)}\nAfter"
    ours, users = (
        html.fromstring(
            item_html(Item(id="a", panels=[Panel(name="votes", content=text, audience=audience)]))
        )
        for audience in ("raters", "everyone")
    )
    assert texts(ours, "//p") == ["Before", f'"><b>.py:3-4 {cited.note}', "After"]
    assert texts(ours, "//button") == ['"><b>.py:3-4']
    assert texts(users, "//button") == []


def test_markdown_is_rendered_and_no_word_is_lost():
    tree = html.fromstring(markdown_html("- [x] Use List<String>, [see](http://a.b)\n\n|a|\n|-|\n|1|"))
    assert texts(tree, "//li") == ["☑ Use List<String>, see"]
    assert texts(tree, "//td") == ["1"]


MARKDOWN_WITHOUT_TAGS = st.lists(
    st.sampled_from(
        [
            *(
                "word",
                " ",
                "\n",
                "\n\n",
                "# ",
                "- ",
                "3. ",
                "- [x] ",
                "> ",
                "> [!NOTE]\n",
                "---",
                "    ",
                "\\",
            ),
            *(
                "*",
                "**",
                "~~",
                "`",
                "\n```\n",
                "\n```py\n",
                "|a|\n|-|\n",
                "|a|\n|:-|\n",
                "[a](/b)",
                "![a](/b)",
            ),
            *("[a]()", "&lt;script&gt;", "&#60;img&#62;", "&amp;", '"', ">"),
        ]
    )
).map("".join)


@given(MARKDOWN_WITHOUT_TAGS)
def test_markdown_that_skips_the_sanitiser_has_nothing_for_it_to_change(text):
    shown = html.fromstring(markdown_html(text))
    sanitised = html.fromstring(markdown_html(f"<span></span>\n\n{text}"))
    assert [(each.tag, dict(each.attrib)) for each in shown.iterdescendants()] == [
        (each.tag, dict(each.attrib)) for each in sanitised.iterdescendants()
    ][1:]
    assert shown.text_content().split() == sanitised.text_content().split()


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_each_newline_breaks_a_line_of_prose_and_code_keeps_its_spaces(newline):
    text = "one\ntwo\\\nthree\n\n```\na  \n\nb \\\nc\n```".replace("\n", newline)
    tree = html.fromstring(markdown_html(text, line_breaks=True))
    assert len(tree.xpath("//p/br")) == 2
    assert tree.xpath("//p")[0].text_content().split() == ["one", "two", "three"]
    assert tree.xpath("//pre")[0].text_content() == "a  \n\nb \\\nc\n"


@pytest.mark.parametrize("text", [">" * 20_000, "|a" * 2_000 + "\n" + "|-" * 2_000 + "\nb" * 2_000])
def test_markdown_that_would_blow_up_is_shown_as_typed(text):
    assert texts(html.fromstring(markdown_html(text)), "//pre") == [text]


@pytest.mark.parametrize(
    ("path", "code", "tokens"),
    [
        ("a.py", 'if x: y = "# no" + 12  # yes', ["k:if", 's:"# no"', "n:12", "c:# yes"]),
        ("a.py", 'end of a docstring\n    """\nreturn', ['s:"""', "k:return"]),
        ("a.go", "/* one\ntwo */ func", ["c:/* one", "c:two */", "k:func"]),
        ("a.rs", "fn f<'a>(c: &'a str) { '<' }", ["k:fn", "s:'<'"]),
        ("a.unknown", "if 12", []),
    ],
)
def test_code_is_coloured_by_its_language(path, code, tokens):
    tree = html.fromstring(f"<div>{''.join(coloured(code, path))}</div>")
    assert [f"{token.get('class', 'k')}:{token.text}" for token in tree.iter("b")] == tokens


@pytest.mark.parametrize(
    ("path", "lines", "tokens"),
    [
        (
            "a.py",
            [" def f():", '-    """Old.', '+    """It is new.', "     Not for use.", '     """', " pass"],
            ["k:def", 's:"""Old.', 's:"""It is new.', "s:Not for use.", 's:"""', "k:pass"],
        ),
        ("a.js", ["-/*", " return", "", "-*/", "+if"], ["c:/*", "k:return", "c:*/", "k:if"]),
        ("a.js", ["-/* if */", "-return"], ["c:/* if */", "k:return"]),
    ],
)
def test_a_comment_in_the_old_code_does_not_colour_the_new(path, lines, tokens):
    tree = screen(files=[ChangedFile(path=path, patch="\n".join(["@@ -1 +1 @@", *lines]))])
    found = tree.xpath("//div[contains(@class, 'pr-code')]//b")
    assert [f"{token.get('class', 'k')}:{token.text_content().strip()}" for token in found] == tokens


@given(st.lists(st.sampled_from([*"\n+- \\a", "/*", "*/", "\n-/*"])).map("".join))
def test_each_line_keeps_its_own_text_however_the_sides_are_coloured(body):
    patch = f"@@ -1 +1 @@\n{body}"
    rows = "//div[contains(@class, 'pr-code')]/*"
    in_colour, plain = (screen(files=[ChangedFile(path=path, patch=patch)]) for path in ("a.js", "a.txt"))
    assert texts(in_colour, rows) == texts(plain, rows)
    for shown, line in zip(texts(in_colour, rows), patch_lines(patch), strict=True):
        assert shown.endswith(line.text)


@given(
    st.lists(st.sampled_from([*"\"'`\\<>&;#%\n :1a", "/*", "*/", '"""', "<!--", "--", "if"])).map("".join),
    st.sampled_from(["py", "ts", "c", "html", "yml", "clj", "sql", "md", "css", "erl"]),
)
def test_colours_never_change_the_code_or_split_an_entity(code, suffix):
    lines = (ElementTree.fromstring(f"<p>{line}</p>") for line in coloured(code, f"a.{suffix}"))
    assert ["".join(line.itertext()) for line in lines] == code.split("\n")


def test_the_stylesheet_needs_no_escaping_in_a_config():
    assert not set("<>&$") & set(stylesheet())


@pytest.fixture
def page(browser):
    page = browser.new_page()
    yield page
    page.close()


def test_nothing_in_a_pull_request_is_live_or_breaks_the_layout(page):
    page.set_content(f"<style>{stylesheet()}</style>{item_html(everywhere(LIVE))}")
    assert page.title() == ""
    assert page.locator("body :is(script, style, img, a, iframe, form, input)").count() == 0
    attributes = page.evaluate("[...document.querySelectorAll('body *')].flatMap(e => e.getAttributeNames())")
    assert set(attributes) == {
        "data-audience",
        *("class", "open", "for", "id", "tabindex", "title", "data-panel", "data-path", "data-kind"),
    }
    assert page.locator(".pr-views > section > .pr-title").all_inner_texts() == [LIVE, LIVE]
    a, b = (file.bounding_box() for file in page.locator(".pr-views > section > .pr-file").all())
    assert a["y"] == b["y"]
    assert a["x"] + a["width"] < b["x"]


def test_a_click_in_the_file_list_goes_to_that_file_on_that_side(page):
    files = [ChangedFile(path=f"{n}.py", patch="@@ -1 +1 @@" + "\n+x" * 80) for n in range(4)]
    views = {"a": BlindView(title="", files=files), "b": BlindView(title="", files=files[::-1])}
    page.set_content(f"<style>{stylesheet()}</style>{item_html(item(**views))}")
    side = page.locator(".pr-views > section").last
    side.locator("li", has_text="1.py").click()
    top = side.locator(".pr-file", has_text="1.py").bounding_box()["y"]
    assert 0 <= top < page.viewport_size["height"] / 2
    assert page.url == "about:blank"


@pytest.mark.parametrize(
    ("system", "theme", "dark"),
    [("dark", "", True), ("light", "", False), ("dark", "light", False), ("light", "dark", True)],
)
def test_the_theme_follows_label_studio_and_else_the_system(page, system, theme, dark):
    page.emulate_media(color_scheme=system)
    content = item_html(item(only=BlindView(title="Retry", body="Why")))
    page.set_content(f"<html data-color-scheme='{theme}'><style>{stylesheet()}</style>{content}")
    background = page.locator(".pr-box").evaluate("box => getComputedStyle(box).backgroundColor")
    assert (background != "rgb(255, 255, 255)") == dark
