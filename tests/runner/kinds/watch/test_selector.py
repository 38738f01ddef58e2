from cssselect import HTMLTranslator
from hypothesis import given, settings
from hypothesis import strategies as st

from runner.kinds.watch.markup.selector import to_xpath
from runner.web.page import Page

LIST = "<ul class=a><li>1</li><li class=b><p>2</p><p class=a>3</p></li><li><p class=b>4</p></li></ul>"
ROOT = Page(f"<div class=b><p>0</p>{LIST}<div>{LIST}<p>5</p></div>{LIST}</div>").root

names = st.sampled_from(["*", "div", "ul", "li", "p", ".a", ".b", "p.a"])
tests = st.sampled_from(
    ["", "", ":first-child", ":last-child", ":nth-child(2)", ":nth-last-child(3)", ":not(.b)", ":has(> p)"]
)
steps = st.tuples(st.sampled_from([" ", " > ", " + ", " ~ ", ", "]), names, tests).map("".join)


@settings(derandomize=True, deadline=None, max_examples=300, database=None)
@given(names, st.lists(steps, max_size=3))
def test_the_fast_form_matches_what_cssselect_does(first, rest):
    selector = first + "".join(rest)
    assert ROOT.xpath(to_xpath(selector)) == ROOT.xpath(HTMLTranslator().css_to_xpath(selector))
