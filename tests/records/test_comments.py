import pytest
from hypothesis import given
from hypothesis import strategies as st

from workbench.records.comments import changes_code, code_lines

NO_CODE = [
    ("a.py", "-x = 1  # one\n+x = 1  # uno"),
    ("a.py", "-x=1\n+x = 1\n+"),
    ("a.py", ' def f():\n-    """Old."""\n+    """New."""\n     return 1'),
    ("a.py", '     More prose.\n-    Old words.\n+    New words.\n     """\n     return 1'),
    ("a.py", ' def f():\n     """\n-    Old words.\n+    New words.'),
    ("a.go", " func f() {\n-\t// old\n+\t// new\n \treturn"),
    ("a.go", "-f(a, b)\n+f(a,\n+\tb)"),
    ("A.java", "  * Prose.\n- * Old.\n+ * New.\n  */\n int x;"),
    ("A.java", "  * Prose.\n- * Old.\n+ * New.\n  * More."),
    ("a.ts", " /**\n- * Old.\n+ * New."),
    ("a.rs", "-/// Old.\n+/// New.\n fn f() {}"),
    ("a.lua", "--- old\n+-- new"),
    ("a.sql", "+-- why\n SELECT 1;"),
    ("a.php", "+// why\n $x = 1;"),
    ("a.c", "-int x;\r\n+int x;"),
    ("a.unknown", "-a  b\n+a b"),
]
CODE = [
    ("a.py", '-x = "# one"\n+x = "# two"'),
    ("a.py", '-x = "a b"\n+x = "a  b"'),
    ("a.py", " if x:\n     y()\n-    z()\n+z()"),
    ("a.py", '     """\n-    return 1\n+    return 2'),
    ("a.py", '     Prose.\n     """\n-    return 1\n+    return 2\n def g():\n     """Doc."""'),
    ("a.py", ' run(\n-    """SELECT 1"""\n+    """SELECT 2"""\n )'),
    ("a.py", ' QUERY = """\n-SELECT 1\n+SELECT 2'),
    ("a.py", '-SELECT 1\n+SELECT 2\n """)'),
    ("a.py", "-x()\n+# x()"),
    ("a.c", "-#include <a.h>\n+#include <b.h>"),
    ("a.c", "-*p = 1;\n+*p = 2;"),
    ("a.c", "   * width\n-  * 2;\n+  * 3;\n return x;"),
    ("a.js", '-get("http://a");\n+get("http://b");'),
    ("a.js", ' glob("src/*");\n-f(1);\n+f(2);'),
    ("a.rs", "+#[inline]\n fn f() {}"),
    ("a.unknown", "-# a\n+# b"),
]


@pytest.mark.parametrize(("path", "hunk"), NO_CODE)
def test_comments_and_layout_are_not_code(path, hunk):
    assert not changes_code(path, f"@@ -10,3 +10,3 @@\n{hunk}")


@pytest.mark.parametrize(("path", "hunk"), CODE)
def test_code_that_looks_like_a_comment_or_layout_is_code(path, hunk):
    assert changes_code(path, f"@@ -10,3 +10,3 @@\n{hunk}")


def test_a_line_moved_between_hunks_is_a_change():
    assert changes_code("a.go", "@@ -1 +1,0 @@\n-f()\n@@ -9,0 +9 @@\n+f()")


def test_lines_of_a_file_keep_their_places():
    text = "/* a\n   b */\nint  x = 1; // c\n\nf( x );"
    assert code_lines("a.c", text) == ["", "", "intx=1;", "", "f(x);"]


@given(
    st.sampled_from(["a.py", "a.c", "a.ts", "a.rb", "a.go", "a.kt", "a.sh", "a.yml", "a"]),
    st.lists(st.sampled_from([*"\n\r\t \\\"'#*x+-\f\ufeff", '"""', "/*", "*/", "//"])).map("".join),
)
def test_any_text_gives_one_line_for_each_of_its_own(path, text):
    assert len(code_lines(path, text)) == text.count("\n") + 1
    assert not changes_code(path, "".join(f" {line}\n" for line in text.split("\n")))
