from datetime import datetime
from pathlib import Path

from pykitchen.rows.java_hash import url_hash
from tests.support.kettle import grid, rows, step

RSS = """<rss xmlns:m="m"><channel>
<item><m:title>not this</m:title><title> A  &amp; é </title><link>http://a.test/1</link><guid>g1</guid>
<description><![CDATA[<p class="x">Hi <b>all</b><br><a href="/?a&b" target="y">é</a></p>]]></description>
<pubDate>Tue, 10 Jun 2003 16:00:05 +0200</pubDate></item>
<item><title>It has no link</title></item>
<item><title>B</title><link>http://a.test/2</link><pubDate>Wed, 11 Jun 2003 04:00:00 GMT</pubDate></item>
</channel></rss>"""
ATOM = """<feed xmlns="http://www.w3.org/2005/Atom"><entry><title type="html">A &lt;b&gt;b&lt;/b&gt;</title>
<link rel="self" href="http://a.test/self"/><link href="http://a.test/4"/><summary>1 &lt; 2</summary></entry></feed>"""


def url_of(content, name="feed.xml"):
    Path(name).write_text(content, encoding="utf-8")
    return Path(name).absolute().as_uri()


def reading(content, *parts, type="String", **settings):
    fields = [{"name": part, "column": part, "type": type, "repeat": False} for part in parts]
    return step("RssInput", urls={"url": url_of(content)}, fields={"field": fields}, **settings)


def test_rss():
    assert rows(reading(RSS, "title", "descriptionhtml", "descriptiontext", "pubdate")) == [
        ("A & é", '<p>Hi all<br /><a href="/?a&amp;b">&eacute;</a></p>', "Hi all é", "6/10/03 2:00 PM"),
        ("B", None, None, "6/11/03 4:00 AM"),
    ]


def test_atom():
    assert rows(reading(ATOM, "title", "link", "descriptionhtml")) == [("A b", "http://a.test/4", "1 &lt; 2")]


def test_ids_are_kettles():
    assert [guid[9:] for (guid,) in rows(reading(RSS, "guid"))] == ["+00000caa", "-3e0173cc"]
    assert url_hash("http://127.0.0.1:37177/r2.xml?x=1", "127.0.0.1") == 2**32 - 0x364D1CB9


def test_from_a_day_on():
    later = reading(RSS, "pubdate", type="Date", read_from="2003-06-11")
    assert rows(later) == [(datetime(2003, 6, 11, 4),)]


def test_bad_feeds_take_the_error_hop():
    urls = [url_of("<html/>", "page.xml"), url_of("<rss", "cut.xml"), "file:///no/such.xml", url_of(RSS, "good.xml")]
    steps = grid("url", urls), reading(RSS, "title", url_in_field=True, url_field_name="url"), step("Dummy")
    errors = [{"source_step": "RssInput", "target_step": "Dummy", "codes_valuename": "code"}]
    assert [row[1] for row in rows(*steps, errors=errors)] == ["BadRSSFormat", "XMLError", "FileNotFound"]
