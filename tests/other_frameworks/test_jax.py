"""plugin.jax, on four of JAX's host devices, and on the GPU where there is one."""

import importlib.util
import weakref

import numpy as np
import pytest

from headrace import fn, tensors, types
from headrace.plugin.base_iterator import LastBatchPolicy
from support.pipelines import make_pipeline, reader_pipeline, write_numbered_files

jax = pytest.importorskip("jax")

from jax.sharding import Mesh, NamedSharding, PartitionSpec  # noqa: E402

from headrace.plugin.jax import DALIGenericIterator, _handover, data_iterator  # noqa: E402
from headrace.plugin.jax.fn import jax_function  # noqa: E402

NAMES = ["bytes", "labels"]
IMAGES = np.arange(48, dtype=np.uint8).reshape(2, 2, 4, 3)

needs_clu = pytest.mark.skipif(not importlib.util.find_spec("clu"), reason="CLU is not installed")


@pytest.fixture(params=["cpu", pytest.param("gpu", marks=pytest.mark.gpu)])
def platform(request):
    """JAX cannot use the emulated GPU."""
    return request.getfixturevalue("real_gpu") if request.param == "gpu" else "cpu"


@pytest.fixture
def hosts():
    return jax.devices("cpu")


@pytest.fixture
def files(tmp_path):
    return write_numbered_files(tmp_path, 16)


def read_shard(files, shard_id=0, num_shards=1, **reading):
    shard = {"shard_id": shard_id, "num_shards": num_shards}
    return tuple(fn.readers.file(files=files, name="files", **shard, **reading))


def numbers(element):
    return np.asarray(element["bytes"])[..., 0].tolist()


def by_device(array):
    return {shard.device.id: shard.data.ravel().tolist() for shard in array.addressable_shards}


def test_one_seed_gives_the_pipelines_own_bytes(platform):
    def graph():
        return fn.random.normal(shape=(3, 5), device=platform), fn.random.coin_flip()

    plain = make_pipeline(graph, seed=3)
    iterator = DALIGenericIterator(make_pipeline(graph, seed=3), ["noise", "coin"])
    held = [next(iterator) for _ in range(12)]
    del iterator
    for element in held:
        for array, batch in zip(element.values(), plain.run()):
            assert np.asarray(array).tobytes() == batch.as_cpu().as_array().tobytes()
    assert [each.platform for each in held[0]["noise"].devices()] == [platform]


def test_what_is_copied_is_held_for_a_few_batches_at_most(monkeypatch):
    """Host batches stand in for the GPU's."""
    monkeypatch.setattr(_handover, "TensorGPU", tensors.TensorCPU)
    handover, sources = _handover.Handover(), []
    for number in range(10):
        tensor = tensors.TensorCPU(np.full(64, number, np.int32))
        (array,) = handover.arrays([tensor])
        assert array.unsafe_buffer_pointer() != tensor.data_ptr()
        assert array.tolist() == [number] * 64
        array.delete()
        sources.append(weakref.ref(tensor))
    del tensor
    assert not any(source() for source in sources[: -_handover._MOST_PENDING])
    del handover
    assert not any(source() for source in sources)


def test_a_batch_may_be_donated(platform):
    pipeline = make_pipeline(lambda: types.Constant(np.float32([1, 2]), device=platform))
    iterator = DALIGenericIterator(pipeline, ["x"])
    double = jax.jit(lambda x: 2 * x, donate_argnums=0)
    assert [double(next(iterator)["x"]).tolist() for _ in range(8)] == [[[2, 4]] * 2] * 8


@pytest.mark.parametrize(("policy", "last"), [("FILL", [4, 0]), ("PARTIAL", [4]), ("DROP", [2, 3])])
def test_the_last_batch(files, policy, last):
    pipeline = reader_pipeline(files[:5], 2)
    options = {"reader_name": "files", "last_batch_policy": LastBatchPolicy[policy]}
    assert numbers(list(DALIGenericIterator(pipeline, NAMES, **options))[-1]) == last


def test_a_sharding_gets_a_pipeline_for_each_device(files, hosts):
    sharding = NamedSharding(Mesh(hosts[::-1], ("batch",)), PartitionSpec("batch"))
    create = data_iterator(read_shard, NAMES, reader_name="files", sharding=sharding)
    first, second = create(files, batch_size=8)
    assert first["bytes"].sharding == sharding
    assert numbers(first) == [0, 1, 4, 5, 8, 9, 12, 13]
    assert by_device(second["bytes"]) == {3: [2, 3], 2: [6, 7], 1: [10, 11], 0: [14, 15]}


def test_devices_of_a_model_axis_share_a_pipeline(files, hosts):
    mesh = Mesh(np.reshape(hosts, (2, 2)), ("data", "model"))
    sharding = NamedSharding(mesh, PartitionSpec("data"))
    iterator = data_iterator(read_shard, NAMES, reader_name="files", sharding=sharding)
    element = next(iterator(files, batch_size=4))
    assert by_device(element["bytes"]) == {0: [0, 1], 1: [0, 1], 2: [8, 9], 3: [8, 9]}


def test_a_sharding_may_cut_other_axes(hosts):
    sharding = NamedSharding(Mesh(hosts[:2], ("rows",)), PartitionSpec(None, "rows"))
    pipeline = make_pipeline(lambda: fn.external_source(lambda: IMAGES))
    array = next(DALIGenericIterator(pipeline, ["x"], sharding=sharding))["x"]
    assert np.array_equal(array, IMAGES)
    assert by_device(array)[1] == IMAGES[:, 1].ravel().tolist()


def test_devices_give_what_pmap_takes(files, hosts):
    create = data_iterator(output_map=NAMES, reader_name="files", devices=hosts[1::-1])(read_shard)
    element = next(create(files, batch_size=4))
    assert numbers(element) == [[0, 1], [8, 9]]
    assert by_device(element["bytes"]) == {1: [0, 1], 0: [8, 9]}
    assert jax.pmap(lambda x: x.sum(), devices=hosts[1::-1])(element["bytes"]).tolist() == [1, 17]


def test_pipelines_on_one_device_are_stacked(files):
    pipelines = [reader_pipeline(files, 2, shard_id=n, num_shards=2) for n in range(2)]
    iterator = DALIGenericIterator(pipelines, NAMES, reader_name="files")
    assert numbers(next(iterator)) == [[0, 1], [8, 9]]


def test_it_resumes(files, hosts):
    create = data_iterator(
        lambda shard_id, num_shards: read_shard(files, shard_id, num_shards, random_shuffle=True),
        NAMES,
        reader_name="files",
        devices=hosts[:2],
    )
    iterator = create(batch_size=4, enable_checkpointing=True)
    next(iterator)
    resumed = create(batch_size=4, checkpoints=iterator.checkpoints())
    rest = list(map(numbers, iterator))
    assert len(rest) == 3 and list(map(numbers, resumed)) == rest


def test_an_error_arrives_whole_and_the_next_batch_follows(tmp_path):
    files = write_numbered_files(tmp_path, 3)
    pipelines = [reader_pipeline(files, 1) for _ in range(2)]
    for pipeline in pipelines:
        pipeline.build()
    (tmp_path / "0.bin").unlink()
    with pytest.raises(RuntimeError) as plain:
        pipelines[0].run()
    iterator = DALIGenericIterator(pipelines[1], NAMES, prepare_first_batch=False)
    with pytest.raises(RuntimeError, match=r"0\.bin") as raised:
        next(iterator)
    assert str(raised.value) == str(plain.value)
    assert numbers(next(iterator)) == [1]


def test_mistakes_are_explained(files, hosts):
    sharding = NamedSharding(Mesh(hosts, ("batch",)), PartitionSpec("batch"))
    with pytest.raises(ValueError, match=r"1 pipeline\(s\) for 4 local"):
        DALIGenericIterator(reader_pipeline(files, 2), NAMES, sharding=sharding)
    with pytest.raises(ValueError, match="1 names for 2 outputs"):
        DALIGenericIterator(reader_pipeline(files, 2), NAMES[:1])
    with pytest.raises(ValueError, match="not both"):
        data_iterator(sharding=sharding, devices=hosts)
    with pytest.raises(ValueError, match="all 4 shards together"):
        data_iterator(read_shard, NAMES, sharding=sharding)(files, batch_size=2)
    ragged = make_pipeline(lambda: fn.external_source(lambda: [np.zeros(1), np.zeros(2)]))
    with pytest.raises(RuntimeError, match="'x' do not have the same shape"):
        DALIGenericIterator(ragged, ["x"])


def test_jax_function(platform):
    @jax_function(num_outputs=2)
    @jax.jit
    @jax.vmap
    def mirror_and_sum(image, gain):
        return [image[:, ::-1], image.sum() * gain]

    def graph():
        images = fn.external_source(lambda: IMAGES, layout="HWC", device=platform)
        gains = fn.external_source(lambda: np.float32([1, 2]), device=platform)
        mirrored, sums = mirror_and_sum(images, gains)
        named = jax_function(lambda x: x[..., 0], output_layouts="HW")(images)
        return fn.flip(mirrored, vertical=1, horizontal=0), sums, named

    turned, sums, named = make_pipeline(graph).run()
    assert (turned.layout(), sums.layout(), named.layout()) == ("HWC", "", "HW")
    assert np.array_equal(turned.as_cpu().as_array(), IMAGES[:, ::-1, ::-1])
    assert sums.as_cpu().as_array().tolist() == [276, 2 * 852]


def test_jax_function_with_a_sharding_and_with_no_input(hosts):
    sharding = NamedSharding(Mesh(hosts[:1], ("batch",)), PartitionSpec("batch"))
    seen = []
    watch = jax_function(lambda x: seen.append(x.sharding), num_outputs=0, sharding=sharding)

    def graph():
        made = jax_function(lambda: jax.numpy.arange(2))()
        watch(made)
        return jax_function(lambda x: x - x.max(), sharding=sharding)(made)

    assert make_pipeline(graph).run()[0].as_array().tolist() == [-1, 0]
    assert seen[0] == sharding


@pytest.mark.parametrize(
    ("function", "error", "text"),
    [(lambda x: 1 / 0, ZeroDivisionError, "by zero"), (np.asarray, TypeError, "JAX arrays")],
)
def test_what_jax_function_raises_arrives(function, error, text):
    pipeline = make_pipeline(lambda: jax_function(function)(fn.random.coin_flip()))
    with pytest.raises(error, match=text):
        pipeline.run()


def peekable(files, **options):
    from headrace.plugin.jax.clu import peekable_data_iterator

    def graph(shard_id=0, num_shards=1):
        return read_shard(files, shard_id, num_shards, pad_last_batch=True)

    return peekable_data_iterator(graph, NAMES, reader_name="files", **options)


@needs_clu
@pytest.mark.parametrize("auto_reset", [False, True])
def test_peeking_changes_nothing(files, auto_reset):
    iterator = peekable(files[:4], auto_reset=auto_reset)(batch_size=2)
    assert str(iterator.element_spec["bytes"]) == "uint8[2, 1]"
    assert iterator.peek() is iterator.peek_async().result() is next(iterator)
    assert numbers(iterator.peek()) == [2, 3]
    assert numbers(next(iter(iterator))) == [2, 3]
    for take in (iterator.peek, iterator.peek, iterator.__next__):
        with pytest.raises(StopIteration):
            take()
    assert list(map(numbers, iterator)) == [[0, 1], [2, 3]]


@needs_clu
def test_a_peeked_batch_comes_again_after_resuming(files):
    iterator = peekable(files)(batch_size=2)
    next(iterator)
    peeked = numbers(iterator.peek())
    resumed = peekable(files)(batch_size=2, checkpoints=iterator.checkpoints())
    assert numbers(next(resumed)) == peeked == [2, 3]


@needs_clu
def test_padding_is_marked(files, hosts):
    sharding = NamedSharding(Mesh(hosts[:2], ("batch",)), PartitionSpec("batch"))
    iterator = peekable(files[:5], sharding=sharding)(batch_size=4)
    masks = [iterator.is_nonpadding for _ in iterator]
    assert [mask.tolist() for mask in masks] == [[True] * 4, [False, False, True, False]]
    assert masks[0].sharding == sharding


@needs_clu
def test_a_peekable_iterators_shapes_are_fixed():
    from headrace.plugin.jax.clu import DALIGenericPeekableIterator

    pipeline = make_pipeline(lambda: fn.external_source([IMAGES, IMAGES[:, :1]]))
    with pytest.raises(ValueError, match="may not change"):
        list(DALIGenericPeekableIterator(pipeline, ["x"]))
