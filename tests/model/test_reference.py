from tools import reference


def test_the_reference_pages_are_current():
    written = {page.name: page.read_text(encoding="utf-8") for page in reference.FOLDER.glob("*.md")}
    assert written == reference.pages(), "run tools/reference.py"
