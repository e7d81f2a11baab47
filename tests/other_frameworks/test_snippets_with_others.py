"""The manual's pages that need JAX or PaddlePaddle."""

from support.manual import pages_for, run_page


@pages_for("other_frameworks")
def test_snippets_run(page, tmp_path, monkeypatch):
    run_page(page, tmp_path, monkeypatch)
