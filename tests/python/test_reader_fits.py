"""experimental.readers.fits, against astropy."""

import ctypes.util
import gzip
import io

import numpy as np
import pytest

from headrace import types
from support.reading import assert_same_arrays, read_arrays, reader_pipeline

fits = pytest.importorskip("astropy.io.fits")
pytestmark = pytest.mark.skipif(not ctypes.util.find_library("cfitsio"), reason="needs CFITSIO")

READER = "experimental.readers.fits"
VALUES = np.arange(2 * 30 * 50).reshape(2, 30, 50) % 120


def saved(*extensions, primary=None, checksum=False):
    file = io.BytesIO()
    fits.HDUList([fits.PrimaryHDU(primary), *extensions]).writeto(file, checksum=checksum)
    return file.getvalue()


def write(root, *contents):
    for index, each in enumerate(contents):
        (root / f"{index:03}.fits").write_bytes(each)
    return {"file_root": str(root)}


def test_every_type(tmp_path, device):
    codes = ["u1", "i1", "u2", "i2", "u4", "i4", "u8", "i8", "f4", "f8"]
    arrays = [VALUES.astype(code) for code in codes] + [np.array([np.nan, np.inf, 1e-40], "f4")]
    files = write(tmp_path, *(saved(fits.ImageHDU(array.copy())) for array in arrays))
    assert_same_arrays(read_arrays(READER, device=device, **files), [[each] for each in arrays])


def test_scaled_and_compressed_images(tmp_path):
    scaled = fits.ImageHDU(VALUES * 0.5 + 3)
    scaled.scale("int16", bscale=0.5, bzero=3)
    scaled.header["BLANK"] = 7
    noise = np.random.default_rng(0).random((30, 50), "f4")
    noise[3, 4] = np.nan
    tiled = [
        fits.CompImageHDU(VALUES.astype("u2"), compression_type=k) for k in ("RICE_1", "GZIP_1")
    ]
    contents = [saved(image, checksum=True) for image in (scaled, *tiled, fits.CompImageHDU(noise))]
    expected = [[fits.getdata(io.BytesIO(each), 1)] for each in contents]
    files = write(tmp_path, *contents, *map(gzip.compress, contents))
    assert_same_arrays(read_arrays(READER, **files), expected * 2)


def test_several_hdus_and_their_types(tmp_path):
    files = write(tmp_path, saved(fits.ImageHDU(VALUES), primary=VALUES[0] + 200.0))
    found = read_arrays(READER, hdu_indices=[2, 1], dtypes=[types.FLOAT, types.UINT8], **files)
    assert_same_arrays(found, [[VALUES.astype("f4"), (VALUES[0] + 200).clip(0, 255).astype("u1")]])
    with pytest.raises(RuntimeError, match="one type for each"):
        read_arrays(READER, hdu_indices=[2, 1], dtypes=[types.FLOAT], **files)


@pytest.mark.parametrize("name", ["000.fits[1][1:2,*,*]", "000.fits+1", "!a(copy.fits)", "-"])
def test_a_name_is_only_a_name(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    write(tmp_path, saved(fits.ImageHDU(VALUES + 1)))
    (tmp_path / name).write_bytes(saved(fits.ImageHDU(VALUES)))
    assert_same_arrays(read_arrays(READER, files=[name]), [[VALUES]])
    assert len(list(tmp_path.iterdir())) == 2


def with_card(contents, keyword, value):
    start = contents.index(f"{keyword:8}=".encode())
    return contents[:start] + fits.Card(keyword, value).image.encode() + contents[start + 80 :]


def faults():
    good = saved(fits.ImageHDU(VALUES))
    tiled = saved(fits.CompImageHDU(VALUES.astype("i2")))
    summed = saved(fits.CompImageHDU(VALUES.astype("i2")), checksum=True)
    return {
        "do not match DATASUM": summed[:6500] + bytes(100) + summed[6600:],
        "ZTILE1 cannot be 0": with_card(tiled, "ZTILE1", 0),
        "ZVAL1 cannot be 0": with_card(tiled, "ZVAL1", 0),
        "ZVAL2 cannot be 3": with_card(tiled, "ZVAL2", 3),
        "tile 1 lies outside": tiled[:5760] + b"\x7f" + tiled[5761:],
        "HDU 2: the file is cut short": good[:9000],
        "HDU 2: .*cut short": tiled[:-3000],
        "damaged or cut short": good[:100],
        "gzip data": gzip.compress(good)[:-20],
        "not in the FITS format": b"<html>Not found</html>",
        "HDU 2: the file ends before it": saved(primary=VALUES),
        "HDU 2: it has 0 axes": saved(fits.ImageHDU()),
        "HDU 2: it is a table": saved(fits.BinTableHDU(np.zeros(3, [("a", "f4")]))),
        "past the limit": with_card(good, "NAXIS1", 2_000_000_000),
    }


@pytest.mark.parametrize("message", faults())
def test_a_bad_file_costs_one_batch(tmp_path, message):
    files = write(tmp_path, faults()[message], saved(fits.ImageHDU(VALUES)))
    pipeline = reader_pipeline(READER, **files)
    with pytest.raises(RuntimeError, match=rf"000\.fits: .*{message}"):
        pipeline.run()
    np.testing.assert_array_equal(pipeline.run()[0][0], VALUES)
