"""readers.file with file_list and with files."""

import os

import pytest

from support.reading import file_pipeline, next_samples, read_epoch, write_files

pytestmark = pytest.mark.filterwarnings("error::UserWarning")

CLEAN = [("b.jpg", 0), ("a.jpg", 1)]

FORMS = {
    "plain": "b.jpg 0\na.jpg 1\n",
    "no final newline": "b.jpg 0\na.jpg 1",
    "crlf": "b.jpg 0\r\n\r\na.jpg 1\r\n",
    "cr": "b.jpg 0\ra.jpg 1\r",
    "blank lines": "\nb.jpg 0\n \t\na.jpg 1\n\n",
    "tabs": "b.jpg\t0\na.jpg\t1\n",
    "spaces": "  b.jpg 0\n a.jpg   1 \n",
    "signs and zeros": "b.jpg -0\na.jpg +001\n",
    "csv": "b.jpg,0\na.jpg, 1\n",
    "semicolons": "b.jpg;0\na.jpg;1\n",
    "quoted": '"b.jpg","0"\n"a.jpg",1\n',
    "header": "file name,class\nb.jpg,0\na.jpg,1\n",
    "quoted header": '"path","label"\nb.jpg,0\na.jpg,1\n',
    "separator line": "sep=;\npath;label\nb.jpg;0\na.jpg;1\n",
    "whole floats": "b.jpg,0.0\na.jpg,1.0\n",
    "quoted empty cells": '"b.jpg","0"\n"",""\n"a.jpg","1"\n',
    "empty cells": "b.jpg,0,,\n,,,\na.jpg,1,,\n",
}


@pytest.fixture
def listing(tmp_path):
    write_files(tmp_path, "a.jpg", "b.jpg")
    return tmp_path / "list.txt"


@pytest.mark.parametrize("form", FORMS)
def test_forms_of_a_list(listing, form):
    listing.write_bytes(FORMS[form].encode())
    assert read_epoch(file_list=listing) == CLEAN


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
def test_byte_order_marks(listing, encoding):
    write_files(listing.parent, "猫é😀.jpg")
    listing.write_bytes("\ufeff猫é😀.jpg 3\r\na.jpg 1\r\n".encode(encoding))
    assert read_epoch(file_list=listing) == [("猫é😀.jpg", 3), ("a.jpg", 1)]


@pytest.mark.parametrize(
    ("line", "name", "label"),
    [
        ("my photo 1.jpg 2", "my photo 1.jpg", 2),
        ("one, two; three.jpg,2", "one, two; three.jpg", 2),
        ('" say ""hi"",",2', ' say "hi",', 2),
        ("#1.jpg 2", "#1.jpg", 2),
        ("caf\udce9.jpg 2", "caf\udce9.jpg", 2),
        ("sub/.hidden 2", "sub/.hidden", 2),
        ("17 2", "17", 2),
        ("a.jpg -1", "a.jpg", -1),
        ("a.jpg -2147483648", "a.jpg", -(2**31)),
        ("a.jpg 2147483647", "a.jpg", 2**31 - 1),
    ],
)
def test_names_and_labels(listing, line, name, label):
    write_files(listing.parent, name)
    listing.write_bytes(os.fsencode(line))
    assert read_epoch(file_list=listing) == [(name, label)]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("a.jpg 0.5", 'integer label, not "0.5"'),
        ("a.jpg 1.000", 'integer label, not "1.000"'),
        ("a.jpg cat", 'integer label, not "cat"'),
        ("0,a.jpg", 'integer label, not "a.jpg"'),
        ("a.jpg", 'only "a.jpg"'),
        ("a.jpg,", 'only "a.jpg"'),
        (",3", 'only "3"'),
        ("a.jpg 2147483648", "2147483648 does not fit"),
        ("a.jpg -" + "9" * 30, "9 does not fit"),
    ],
)
@pytest.mark.parametrize(("before", "number"), [("", 1), ("b.jpg 0\r\n\r\n", 3)])
def test_a_bad_line_is_named(listing, line, message, before, number):
    listing.write_bytes(f"{before}{line}\n".encode())
    with pytest.raises(RuntimeError, match=f'list.txt", line {number}: .*{message}'):
        file_pipeline(file_list=listing)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda path: None, "No such file"),
        (lambda path: path.touch(), "empty"),
        (lambda path: path.mkdir(), "folder"),
        (os.mkfifo, "pipe"),
        (lambda path: path.write_text("path,label\n\n"), "names no files"),
        (lambda path: path.write_bytes(b"a.jpg 0\n\0b.jpg 1\n"), "zero byte"),
        (lambda path: path.write_bytes("a.jpg 0".encode("utf-16")[:-1]), "not valid UTF-16"),
    ],
)
def test_a_bad_list_is_named(listing, make, message):
    make(listing)
    with pytest.raises(RuntimeError, match=f'list.txt".*{message}'):
        file_pipeline(file_list=listing)


@pytest.mark.parametrize(("line", "name"), [("gone.jpg 1", "gone.jpg"), ("a.jpg 0 3", "a.jpg 0")])
def test_a_missing_file_costs_one_batch(listing, line, name):
    listing.write_text(f"{line}\nb.jpg 0\n")
    pipeline = file_pipeline(file_list=listing)
    with pytest.raises(RuntimeError, match=f"{listing.parent}/{name}.*No such file"):
        pipeline.run()
    assert next_samples(pipeline) == [("b.jpg", 0)]


def test_what_names_are_relative_to(listing, monkeypatch):
    folder = listing.parent
    write_files(folder, "sub/a.jpg")
    listing.write_text(f"a.jpg 0\n{folder}/b.jpg 1\n")
    samples = read_epoch(file_list=listing, file_root=folder / "sub")
    assert samples == [("sub/a.jpg", 0), ("b.jpg", 1)]
    assert read_epoch(files=[folder / "a.jpg"], file_root="gone") == [("a.jpg", 0)]
    monkeypatch.chdir(folder)
    assert read_epoch(file_list="list.txt") == [("a.jpg", 0), ("b.jpg", 1)]
    assert read_epoch(files=["b.jpg", "a.jpg"]) == CLEAN


def test_files_take_the_labels_given(listing):
    samples = read_epoch(file_root=listing.parent, files=["b.jpg", "b.jpg"], labels=[7, -1])
    assert samples == [("b.jpg", 7), ("b.jpg", -1)]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "give file_root, file_list or files"),
        ({"files": ["a"], "file_list": "b"}, "not both"),
        ({"files": [], "file_root": "."}, "files is empty"),
        ({"files": ["a", "b"], "labels": [1]}, "has 1 for 2"),
        ({"file_root": ".", "labels": [1]}, "has 1 for 0"),
        ({"files": ["a"], "labels": [2**31]}, "labels"),
    ],
)
def test_contradictory_arguments(arguments, message):
    with pytest.raises(RuntimeError, match=message):
        file_pipeline(**arguments)
