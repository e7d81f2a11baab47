import json

from support.tf import run_python


def test_the_benchmark_has_a_row_for_each_loader(tmp_path):
    report = tmp_path / "rows.json"
    options = ["--files", "8", "--batch-size", "2", "--seconds", "0.01", "--rounds", "1"]
    options += ["--devices", "cpu", "--json", report]
    run_python("bench.plugins", "tensorflow", *options, launcher=["-m"])
    rows = json.loads(report.read_text())["rows"]
    assert [row["title"] for row in rows] == [
        "bare pipeline",
        "plugin: DALIDataset",
        "plugin: DALIIterator",
        "tf.data",
    ]
