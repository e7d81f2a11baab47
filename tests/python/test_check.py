"""`headrace check`."""

import json

import numpy as np
import pytest
from PIL import Image

import headrace
from headrace.cli import main
from headrace.tools import check
from support import audio, containers, images, videos

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def jpeg(seed, **options):
    return images.save(images.picture(np.random.default_rng(seed), 24, 32), "JPEG", **options)


def write(root, files):
    for name, contents in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(contents)


def test_a_folder_is_summed_up(tmp_path, monkeypatch, device):
    monkeypatch.chdir(tmp_path)
    exif = Image.Exif()
    exif[0x0112] = 6
    good = {"a/1.jpg": jpeg(1), "a/2.jpg": jpeg(2, exif=exif), "b/copy.jpg": jpeg(1)}
    good["b/slow.jpg"] = jpeg(3, progressive=True)
    write(tmp_path / "d", {**good, "a/cut.jpg": jpeg(4)[:-60], "b/empty.jpg": b""})
    report = check("d", device=device)
    assert report.good == [f"d/{name}" for name in good]
    assert [source for source, _ in report.bad] == ["d/a/cut.jpg", "d/b/empty.jpg"]
    assert "cut short" in report.bad[0].reason
    assert report.formats == {"JPEG": 3, "progressive JPEG": 1}
    assert (report.classes, report.class_names) == ({0: 2, 1: 2}, {0: "a", 1: "b"})
    assert report.duplicates == [["d/a/1.jpg", "d/b/copy.jpg"]]
    assert (report.rotated, report.slow) == (["d/a/2.jpg"], ["d/b/slow.jpg"])
    assert report.sizes["width"]["median"] == 32


def test_damage_within_a_scan_is_judged_alike_on_both_devices(tmp_path, gpu):
    whole = images.baseline_jpeg(images.noise(np.random.default_rng(0), 96, 96), "420")
    markers = [b"\xff\xc4\x00\x03", b"\xff\xd8", b"\xff\xc0", b"\xff\xd0"]
    write(tmp_path, {f"{n}.jpg": whole[:2000] + m + whole[2000:] for n, m in enumerate(markers)})
    on_cpu = check(tmp_path, device="cpu")
    assert on_cpu.bad
    assert check(tmp_path, device="gpu").bad == on_cpu.bad


def test_every_sample_may_be_bad(tmp_path):
    (tmp_path / "list.txt").write_text("".join(f"{n}.jpg 0\n" for n in range(3000)))
    bad = check(tmp_path / "list.txt", device="cpu").bad
    assert [source for source, _ in bad] == [f"{tmp_path}/{n}.jpg" for n in range(3000)]


def test_the_command_lists_good_files_and_keeps_names_as_text(tmp_path, capsys):
    names = ['a/"quoted", 1.jpg', "a/caf\udce9.jpg", "b/plain.jpg"]
    write(tmp_path / "d", {**dict.fromkeys(names, jpeg(1)), "b/\x1b[2J.jpg": b"text"})
    listing = str(tmp_path / "good.txt")
    assert main(["check", str(tmp_path / "d"), "--device=cpu", "--write-list", listing]) == 1
    output = capsys.readouterr()
    assert "\\x1b[2J.jpg: the file is not an image" in output.out
    assert "\r" not in output.err
    assert main(["check", listing, "--device=cpu", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["classes"] == {"0": 2, "1": 1}
    assert len(headrace.Loader(listing, 1, device="cpu", framework="numpy")) == 3
    with pytest.raises(ValueError, match="part of the data"):
        check(tmp_path / "d", device="cpu").write_list(tmp_path / "d/b/plain.jpg")


def test_a_broken_shard_hides_no_other_fault(tmp_path):
    members = {"1.jpg": jpeg(1), "1.cls": b"7", "2.jpg": b"no", "2.cls": b"1", "3.cls": b"1"}
    containers.write_tar(tmp_path / "a.tar", members.items())
    (tmp_path / "b.tar").write_bytes((tmp_path / "a.tar").read_bytes()[:700])
    report = check(tmp_path / "{a,b}.tar", device="cpu")
    assert (len(report.bad), report.classes) == (3, {7: 1})
    assert report.bad[0].source.endswith("b.tar")


def test_records(tmp_path):
    files = [jpeg(1), b"no"]
    examples = [containers.example(**{"image/encoded": file}) for file in files]
    containers.write_tfrecord(tmp_path / "a.tfrecord", examples)
    containers.write_recordio(tmp_path / "a.rec", [containers.image_record(f, 3) for f in files])
    arrow, parquet = pytest.importorskip("pyarrow"), pytest.importorskip("pyarrow.parquet")
    parquet.write_table(arrow.table({"image": files, "label": [1, 2]}), tmp_path / "a.parquet")
    for name in ("a.tfrecord", "a.rec", "a.parquet"):
        report = check(tmp_path / name, device="cpu")
        assert (len(report.good), len(report.bad)) == (1, 1), name


def test_coco(tmp_path):
    write(tmp_path, {"val/1.jpg": jpeg(1), "annotations/instances_val.json": b""})
    annotations = {
        "images": [{"id": n, "file_name": f"{n}.jpg", "width": 32, "height": 24} for n in (1, 2)],
        "annotations": [{"image_id": 1, "category_id": 9, "bbox": [1, 1, 5, 5]}] * 2,
        "categories": [{"id": 9}],
    }
    (tmp_path / "annotations/instances_val.json").write_text(json.dumps(annotations))
    report = check(tmp_path / "annotations/instances_val.json", device="cpu")
    assert (report.bad[0].source, report.classes) == (f"{tmp_path}/val/2.jpg", {9: 2})


def test_audio_in_a_folder_and_in_a_manifest(tmp_path):
    write(tmp_path, {"good.wav": audio.wav_bytes(audio.voice()), "bad.wav": b"RIFF"})
    entries = [{"audio_filepath": name} for name in ("good.wav", "bad.wav")]
    audio.write_manifest(tmp_path / "manifest.json", entries)
    for report in (check(tmp_path), check(tmp_path / "manifest.json")):
        assert [source for source, _ in report.bad] == [f"{tmp_path}/bad.wav"]
        assert report.sizes["seconds"]["median"] == 1


def test_video(tmp_path):
    whole = videos.numbered()
    write(tmp_path, {"good.mp4": bytes(whole), "cut.mp4": bytes(whole[: len(whole) // 2])})
    report = check(tmp_path)
    assert (report.formats, report.bad[0].source) == ({"H.264": 1}, f"{tmp_path}/cut.mp4")
