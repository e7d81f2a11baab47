import json

from bench import plugins


def test_the_benchmark_has_a_row_for_each_loader(tmp_path):
    report = tmp_path / "rows.json"
    options = ["--files", "8", "--batch-size", "2", "--seconds", "0.01", "--rounds", "1"]
    plugins.main(["tensorflow", "--devices", "cpu", "--json", str(report), *options])
    rows = json.loads(report.read_text())["rows"]
    assert [row["title"] for row in rows] == [
        "bare pipeline",
        "plugin: DALIDataset",
        "plugin: DALIIterator",
        "tf.data",
    ]
