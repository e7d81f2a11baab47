"""What a checkpoint holds, and what it refuses."""

import base64
import shutil

import numpy as np
import pytest

import headrace
from headrace import fn
from support.reading import write_numbered_files


def pipeline_of(files, *, high=2.0, flip=True, own_seed=None, seed=1, batch_size=2, **reader):
    with headrace.Pipeline(batch_size, 2, None, seed=seed) as pipeline:
        _, label = fn.readers.file(**files, **reader)
        number = fn.random.uniform(range=[0.0, high], seed=own_seed)
        pipeline.set_outputs(label, number, *([fn.random.coin_flip()] if flip else []))
    return pipeline


def run(pipeline, batches):
    return [[each.as_array().ravel().tolist() for each in pipeline.run()] for _ in range(batches)]


@pytest.fixture
def files(tmp_path):
    return write_numbered_files(tmp_path / "data", 7)


def test_it_restores_every_seed(files):
    unbroken = pipeline_of(files, own_seed=4, random_shuffle=True)
    run(unbroken, 5)
    resumed = pipeline_of(files, own_seed=9, seed=2, random_shuffle=True)
    run(resumed, 1)
    resumed.restore(unbroken.checkpoint())
    assert run(resumed, 6) == run(unbroken, 6)


def test_the_data_may_move(files, tmp_path):
    def absolute(folder):
        return {"files": [str(tmp_path / folder / name) for name in files["files"]]}

    shutil.copytree(tmp_path / "data", tmp_path / "elsewhere")
    unbroken = pipeline_of(absolute("data"))
    run(unbroken, 2)
    resumed = pipeline_of(absolute("elsewhere"))
    resumed.restore(unbroken.checkpoint())
    assert run(resumed, 2) == run(unbroken, 2)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"high": 2.5}, "another graph: it has random.uniform with range = 0 2, .* = 0 2.5"),
        ({"flip": False}, "another graph: it has random.coin_flip as operator 2"),
        ({"labels": [0] * 7}, "other data.*fingerprint"),
        ({"random_shuffle": True}, "it has random_shuffle=0, where this pipeline has .*=1"),
        ({"num_shards": 2}, "it has num_shards=1, where this pipeline has num_shards=2"),
        ({"sampling": "shuffled"}, 'it has sampling="shards"'),
    ],
)
def test_a_difference_is_named_and_changes_nothing(files, change, message):
    checkpoint = pipeline_of(files).checkpoint()
    other = pipeline_of(files, **change)
    first = run(other, 1)
    with pytest.raises(RuntimeError, match=message):
        other.restore(checkpoint)
    assert first + run(other, 1) == run(pipeline_of(files, **change), 2)


def test_another_number_of_samples_is_named(files):
    checkpoint = pipeline_of(files).checkpoint()
    with pytest.raises(RuntimeError, match="it has 7 samples, where this pipeline has 6 samples"):
        pipeline_of({**files, "files": files["files"][:6]}).restore(checkpoint, strict=False)


def test_the_augmentation_may_change_on_request(files):
    unbroken = pipeline_of(files, random_shuffle=True)
    run(unbroken, 2)
    changed = pipeline_of(files, high=4.0, flip=False, seed=2, random_shuffle=True)
    changed.restore(unbroken.checkpoint(), strict=False)
    (labels, numbers, _), (new_labels, new_numbers) = run(unbroken, 1) + run(changed, 1)
    assert new_labels == labels
    np.testing.assert_allclose(new_numbers, np.multiply(numbers, 2))


def test_any_damage_is_refused(files):
    pipeline = pipeline_of(files)
    checkpoint = pipeline.checkpoint()
    assert len(checkpoint) < 500
    for place in range(len(checkpoint)):
        changed = bytes([checkpoint[place] ^ 1])
        for bad in (checkpoint[:place], checkpoint[:place] + changed + checkpoint[place + 1 :]):
            with pytest.raises(RuntimeError, match=r"damaged|not a Headrace checkpoint|later one"):
                pipeline.restore(bad)


def test_a_later_version_is_named(files):
    pipeline = pipeline_of(files)
    checkpoint = bytearray(pipeline.checkpoint())
    checkpoint[8] = 2
    with pytest.raises(RuntimeError, match="format version 2, but this Headrace reads up to 1"):
        pipeline.restore(bytes(checkpoint))


# Checkpoints of version 1, after three batches, and the batches that follow. They may never change.
STORED = [
    (
        {"random_shuffle": True},
        "SFJDSEtQTlQBAAAAAAAAAAAAAAAAAAAANAIAAAAAAAA0AQAAAAAAAI1QQUrEQBBcWVhkPuBNmj0pyJJEMOshBz/i"
        "0Mn0JMMmM2F6guAD/IF+QvDk0XcI4gN8xYJskhVXcrAvVUzVFF09nw2zGPFoxK8RPaEizyttagJkcC15DM5DJDxa"
        "5ZpVZ412vjkQ47/inQkVeLQlQQYRJHu9cMZKXZv24HsiEDxxVwfQ3jXgutB2AWJw+vcCk6bowBT/x5SIn9rbidoi"
        "BcamrYlFj8aW2ZIr9IqXwnaNHHgWi55Io7L9cSRXndY19VrPJOpAXlLriiqLpl4lE+0SOJhiI4Mb4rNItKiUsSUE"
        "Bwg5hqICNve0qxIJhQGHK4eKQBtbkm+9sQGuLpM0z4s0Vck6StYFnDkNJjBYbIgvoMacagbn+zQ+F7NTvA7Hzze3"
        "s3HmLyfJ4/b9YbPgp9fPj7dv6BugM/lKcqU=",
        [[[4, 3], [0.0617, 1.0242]], [[0, 5], [0.8613, 0.875]], [[6, 4], [0.3811, 1.5118]]],
    ),
    (
        {"sampling": "shuffled"},
        "SFJDSEtQTlQBAAAAAAAAAAAAAAAAAAAAGgIAAAAAAAAwAQAAAAAAAI2QwUoDMRCGK4UieQFvMvSkICVNtdse9uCL"
        "uGQ3k93QbLJkshR8AN9AX0Lw5NHnEMSjB59CkLZra6UH5/Iz838zzEy/t4lBp0edfnYaUCoMNNLGIkgC32CQ0Qfg"
        "LEinfD1qndE+1Hvm+K+5NLGCIF2JkAIH8eMX3rhMW9PstQsmISC1NoIOvgbfxqaNMAavfy9wEOJ70Pg/kGDbsz8O"
        "nM0SIFk3Fomt1bgyHVLVam1RDbe1jBBVyhk2vqgyMreYJqzDstz6YpHyXd5qjWFVWE/OlmjKKtLmT7FCqCRVIBSf"
        "zji/mszUZH5ZCKZklDtGG1diaIJxEaYTkeR5kSRKzLiYFXDmNZhI4GSNdAFW5mgJfIDVZnTOeqdyHo8fr296XfSf"
        "TsT91+vdYkAPz+9vL9+jjYFdSvkSgw==",
        [[[5], [0.0617]], [[2, 5], [1.8204, 1.2634]], [[0, 6], [0.1141, 1.3394]]],
    ),
    (
        {"sampling": "weighted", "sample_weights": [1, 2, 3, 4, 3, 2, 1]},
        "SFJDSEtQTlQBAAAAAAAAAAAAAAAAAAAAGgIAAAAAAAAwAQAAAAAAAI1QwUrDQBCtFIrsD3iToScFKenWmuaQgz9i"
        "2CSz2aWb3bCzoeAH+Af6E4Inj36HIB49+BWCtI2tkR6cy2PmvRnem+FgW6MOjzr87NCjKNHTRGqDIAhcg14E5yFi"
        "XtjS1ZPWaul83SOnf8mVDgq8sBVCChHwH75w2mbS6Ka3zpkAj9SaANK7GlwbmjbAFJz8beCgKOqJpv8RcbaL/XEg"
        "NouBRN0YJLZBbat0vEJdqYDleDfLCLFMI4aNK1RG+hbTmJFqpTSY5cYVyzTa962U6NeDzeVse462fwoKQQlSkIh5"
        "MUuKUs6Ty5xzZKUIYq+R2lboG69tgKsZj/O8iOOSLyK+KODMSdCBwIoa6QKMyNEQOA9rZ3TOBqciCceP1zeDroZP"
        "J/z+6/VuOaKH5/e3l2/QEHh++EnUig==",
        [[[3], [0.0617]], [[3, 3], [1.8204, 1.2634]], [[5, 5], [0.1141, 1.3394]]],
    ),
    (
        {"sampling": "shuffled", "bucket_by": [1, 2, 1, 2, 1, 2, 2]},
        "SFJDSEtQTlQBAAAAAAAAAAAAAAAAAAAAWAIAAAAAAABRAQAAAAAAAI1PQU7DMBAsqlQhf4AbWnoCqapcp23SQw58"
        "hMhJ1rFVx45sR5V4AD+ATyBx4sg7kBAP4BVIqG1oaeHAXka7M7uz0+9ta9DhSYcfHTrkJTo/FkojcA+2QceDdUCJ"
        "46a09bg1SlhXH5CTY3KlggTHTYWQAgX2zRdWmUxo1RysM8LBoW91AOFsDbYNTRtgAlb8fOBPET0QTf4jYmQX++Lk"
        "d2wSg+d1o9GTDSpTpUMvWyE0lkOSt8USgwdhHXDIeSgkeHWLaws22iYPEkFyL4GyaDqjiMgWmMynbHcx84hlSgk2"
        "tpDZej9NSGeS5doWy5Tu+1YIdOvB5q9shaqSwR95sZLOE0pnUVJGi2nBSMkD32uEMhW6xikTYB6xOM+LOC5ZQllS"
        "wKUVoIIHw2v0I9A8R+3Buk0yf0V653wRTh+vb3pd9Z/O2P3n691y4B+e399evgBDqVilC5UacA==",
        [[[5, 3], [0.0617, 1.0242]], [[1, 3], [1.8204, 1.2634]], [[6, 5], [0.1141, 1.3394]]],
    ),
]


@pytest.mark.parametrize(("reader", "checkpoint", "batches"), STORED)
def test_version_1_gives_its_recorded_stream(files, reader, checkpoint, batches):
    pipeline = pipeline_of(files, seed=2, **reader)
    pipeline.restore(base64.b64decode(checkpoint))
    for got, expected in zip(run(pipeline, len(batches)), batches):
        assert got[0] == expected[0]
        np.testing.assert_allclose(got[1], expected[1], atol=1e-4)
