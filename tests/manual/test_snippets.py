"""The manual's pages that need no framework."""

from support.manual import pages_for, run_page


@pages_for("manual")
def test_snippets_run(page, tmp_path, monkeypatch):
    run_page(page, tmp_path, monkeypatch)
