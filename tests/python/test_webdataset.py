"""Tar files as people really pack them, and the arguments of readers.webdataset."""

import os
import subprocess
import tarfile
from pathlib import Path

import numpy as np
import pytest

from headrace import cli, fn, types
from support.containers import build, read_all, write_tar

LONG = "d" * 90 + "/" + "x" * 60
AWKWARD = {
    "ustar": ("", tarfile.USTAR_FORMAT, {}),
    "ustar_prefix": (LONG, tarfile.USTAR_FORMAT, {}),
    "gnu_long_names": ("x" * 700, tarfile.GNU_FORMAT, {}),
    "gnu_long_links": (LONG, tarfile.GNU_FORMAT, {"linkname": "y" * 200}),
    "pax_long_names": ("x" * 700, tarfile.PAX_FORMAT, {}),
    "pax_float_mtime": ("", tarfile.PAX_FORMAT, {"mtime": 1.5}),
    "pax_non_ascii": ("größe/猫", tarfile.PAX_FORMAT, {}),
    "pax_huge_attribute": ("", tarfile.PAX_FORMAT, {"pax_headers": {"comment": "z" * 200_000}}),
    "latin_1": ("caf\udce9", tarfile.GNU_FORMAT, {}),
    "spaces": ("my 1024 2 photo ", tarfile.GNU_FORMAT, {}),
    "line_break_and_backslash": ("a\nb\\101", tarfile.GNU_FORMAT, {}),
    "dot_slash": ("./", tarfile.GNU_FORMAT, {}),
    "dot_in_folder": ("v1.0/", tarfile.GNU_FORMAT, {}),
}
THREE = [[b"image %d" % n * 100, b"%d" % n] for n in range(3)]


def three_samples(prefix=""):
    pairs = (zip([f"{prefix}s{n}.jpg", f"{prefix}s{n}.cls"], THREE[n]) for n in range(3))
    return [member for pair in pairs for member in pair]


def graph(path, ext=("jpg", "cls"), **arguments):
    def outputs():
        nodes = fn.readers.webdataset(paths=path, ext=ext, name="Reader", **arguments)
        return nodes if len(ext) > 1 else [nodes]

    return outputs


def read(path, **arguments):
    return [[item.tobytes() for item in sample] for sample in read_all(graph(path, **arguments))]


def read_every_way(path, **arguments):
    """The same from a scan, our index and a stream."""
    samples = read(path, **arguments)
    assert cli.main(["index", str(path)]) == 0
    assert read(path, index_paths=f"{path}.idx", **arguments) == samples
    stream = {"streaming": True, "sampling": "sequential", "epoch_size": len(samples)}
    assert read(path, **stream, **arguments) == samples
    return samples


def write_plain_index(path, shift=0, version="v1.2"):
    """As DALI's wds2idx does, with the names as they are. `shift` is its mistake on long ones."""
    with tarfile.open(path) as archive:
        entries = [
            f"{member.name[-3:]} {member.offset_data + shift} {member.size}"
            + (f" {member.name}" if version == "v1.2" else "")
            for member in archive
        ]
    lines = [f"{version} 3", *(" ".join(pair) for pair in zip(entries[::2], entries[1::2]))]
    Path(f"{path}.idx").write_bytes(os.fsencode("\n".join(lines)))
    return f"{path}.idx"


@pytest.mark.parametrize("case", AWKWARD)
def test_awkward_names_give_the_right_samples(case, tmp_path):
    prefix, tar_format, attributes = AWKWARD[case]
    path = write_tar(tmp_path / "a.tar", three_samples(prefix), tar_format, **attributes)
    assert read_every_way(path) == THREE


@pytest.mark.parametrize("version", ["v1.1", "v1.2"])
@pytest.mark.parametrize("case", ["gnu_long_names", "pax_non_ascii", "spaces", "ustar_prefix"])
def test_dalis_indexes_are_read(case, version, tmp_path):
    prefix, tar_format, _ = AWKWARD[case]
    path = write_tar(tmp_path / "a.tar", three_samples(prefix), tar_format)
    assert read(path, index_paths=write_plain_index(path, version=version)) == THREE


@pytest.mark.parametrize("shift", [-1024, -512, 512])
def test_an_index_that_points_beside_the_data_is_refused(shift, tmp_path):
    path = write_tar(tmp_path / "a.tar", three_samples(LONG))
    with pytest.raises(RuntimeError, match="does not match the index"):
        read(path, index_paths=write_plain_index(path, shift))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "line 1 should be"),
        ("v1.2 3\njpg 512 700 s0.jpg", "ends after 1 of its 3 samples"),
        ("v1.2 1\njpg 512 700", "line 2 should be"),
        ("v1.2 1\njpg 512 99999999999999999999 s0.jpg", "line 2 should be"),
        ("v1.2 1\njpg 512 700 other.jpg", "not those that were listed"),
        ("v1.2 1\njpg 51200000 700 s0.jpg", "not those that were listed"),
        ("v2.0 3", "its version is v2.0"),
        ("x" * 200_000, "is this an index"),
    ],
    ids=range(8),
)
def test_a_damaged_index_is_explained(text, message, tmp_path):
    (tmp_path / "a.idx").write_text(text)
    with pytest.raises(RuntimeError, match=message):
        read(write_tar(tmp_path / "a.tar", three_samples()), index_paths=tmp_path / "a.idx")


def test_an_index_may_choose_and_reorder_samples(tmp_path):
    path = write_tar(tmp_path / "a.tar", three_samples(LONG))
    index = Path(write_plain_index(path))
    _, first, _, last = index.read_text().splitlines()
    index.write_text(f"v1.2 2\n{last}\n{first}\n")
    assert read(path, index_paths=index) == [THREE[2], THREE[0]]


def test_dalis_line_for_a_member_with_no_extension_is_passed_over(tmp_path):
    path = write_tar(tmp_path / "a.tar", [("d/README", b"x"), ("a.jpg", b"1")])
    (tmp_path / "a.idx").write_text("v1.2 2\nd/README 512 1 d/README\njpg 1536 1 a.jpg\n")
    assert read(path, index_paths=tmp_path / "a.idx") == [[b"1", b""]]


def test_members_of_no_sample_are_passed_over(tmp_path):
    members = [("README", b"text"), (".DS_Store", b"x")]
    for name, data in three_samples("d/"):
        members += [(name.replace("d/", "d/._"), bytes(4096)), (name, data)]
    assert read_every_way(write_tar(tmp_path / "a.tar", members)) == THREE


@pytest.mark.parametrize("tar_format", ["gnu", "oldgnu", "posix", "ustar", "v7"])
def test_gnu_tars_own_files_are_read(tar_format, tmp_path):
    folder = tmp_path / "data" / ("v1.0" if tar_format == "v7" else LONG[:-55])
    folder.mkdir(parents=True)
    for name, data in three_samples():
        (folder / name).write_bytes(data)
    (folder / "link.jpg").symlink_to("s0.jpg")
    command = ["tar", "--sort=name", f"--format={tar_format}", "-cf", "../a.tar", "."]
    subprocess.run(command, cwd=tmp_path / "data", check=True)
    assert read_every_way(tmp_path / "a.tar") == THREE


@pytest.mark.parametrize("tar_format", ["gnu", "posix"])
def test_a_sparse_member_is_refused(tar_format, tmp_path):
    (tmp_path / "s.jpg").touch()
    os.truncate(tmp_path / "s.jpg", 1 << 20)
    command = ["tar", "-S", "--hole-detection=raw", f"--format={tar_format}", "-cf", "a.tar"]
    subprocess.run([*command, "s.jpg"], cwd=tmp_path, check=True)
    if (tmp_path / "a.tar").stat().st_size > 1 << 20:
        pytest.skip("this file system has no holes")
    with pytest.raises(RuntimeError, match="is sparse"):
        read(tmp_path / "a.tar")


@pytest.mark.parametrize("tar_format", [tarfile.GNU_FORMAT, tarfile.PAX_FORMAT])
def test_a_member_of_over_8_gib_is_stepped_over(tar_format, tmp_path):
    video = tarfile.TarInfo("s0.mp4")
    video.size = 9 << 30
    with open(tmp_path / "a.tar", "wb") as file:
        file.write(video.tobuf(tar_format))
        file.seek(video.size, os.SEEK_CUR)
        file.write(Path(write_tar(tmp_path / "b.tar", three_samples())).read_bytes())
    assert read(tmp_path / "a.tar") == THREE


def test_archives_joined_with_cat_are_read_whole(tmp_path):
    path = Path(write_tar(tmp_path / "a.tar", three_samples()))
    path.write_bytes(path.read_bytes() * 2)
    assert read_every_way(path) == THREE * 2


def test_damage_is_never_taken_for_the_end(tmp_path):
    path = Path(write_tar(tmp_path / "a.tar", three_samples()))
    whole = path.read_bytes()
    for damaged, message in [
        (
            whole[:2560] + b"?" + whole[2561:],
            "after the sample s0: .*no valid tar header at byte 2560",
        ),
        (whole[:2600], "after the sample s0: the file is cut short"),
        (whole[:2560] + bytes(3 << 20), "only zeros at byte 2560"),
        (b"", "the file is empty"),
    ]:
        path.write_bytes(damaged)
        with pytest.raises(RuntimeError, match=message):
            read(path)


def test_a_cut_between_members_is_noticed(tmp_path):
    path = write_tar(tmp_path / "a.tar", three_samples())
    os.truncate(path, 5120)
    with pytest.warns(UserWarning, match=r"a\.tar, lack their end mark"):
        assert read(path) == THREE[:2]
    with pytest.raises(RuntimeError, match=r"a\.tar at index 4609: the file lacks its end mark"):
        read(path, streaming=True, sampling="sequential", epoch_size=3)


def test_extensions_have_alternatives_dots_and_case(tmp_path):
    members = [("a.png", b"1"), ("a.jpg", b"2"), ("a.seg.png", b"3"), ("b.JPG", b"4")]
    path = write_tar(tmp_path / "a.tar", members)
    ext = ["jpg;png", "seg.png", "jpg"]
    assert read(path, ext=ext) == [[b"1", b"3", b"2"], [b"", b"", b""]]
    assert read(path, ext=ext, case_sensitive_extensions=False)[1] == [b"4", b"", b"4"]


def test_missing_components(tmp_path):
    path = write_tar(tmp_path / "a.tar", three_samples()[1:])
    assert read_every_way(path) == [[b"", b"0"], *THREE[1:]]
    assert read_every_way(path, missing_component_behavior="Skip") == THREE[1:]
    with pytest.raises(RuntimeError, match=r"a\.tar:512:s0 has no member with the extension jpg"):
        read(path, missing_component_behavior="error")
    images, labels = build(graph(path)).run()
    assert images[0].source_info() == f"{path}:512:s0 (no jpg)"
    assert labels[0].source_info() == f"{path}:512:s0.cls"


def test_dtypes_reinterpret_the_bytes(tmp_path):
    path = write_tar(tmp_path / "a.tar", [("a.bin", np.float32([1, 2]).tobytes()), ("b.bin", b"x")])
    pipeline = build(graph(path, ["bin"], dtypes=types.FLOAT))
    assert pipeline.run()[0].at(0).tolist() == [1, 2]
    with pytest.raises(RuntimeError, match=r"member b\.bin: its 1 bytes are no whole number"):
        pipeline.run()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"ext": [".jpg"]}, "without its first dot"),
        ({"ext": ["jpg"] * 33}, "1 to 32 items"),
        ({"dtypes": [types.UINT8]}, "dtypes has 1 items, but ext has 2"),
        ({"dtypes": [0, 12]}, "no type of number"),
        ({"missing_component_behavior": "ignore"}, '"empty", "skip" or "error"'),
    ],
)
def test_wrong_arguments_are_refused(arguments, message):
    with pytest.raises(RuntimeError, match=message):
        read("a.tar", **arguments)
