"""Device arrays. They are made through CUDA's driver, so only two tests need CuPy or PyTorch."""

import ctypes
from concurrent.futures import ThreadPoolExecutor
from ctypes import byref, c_size_t, c_void_p

import numpy as np
import pytest

import cstereo

PROBLEM = cstereo.system_info().cuda_problem
pytestmark = pytest.mark.skipif(bool(PROBLEM), reason=PROBLEM)


def cuda(function, *arguments):
    assert getattr(ctypes.CDLL("libcuda.so.1"), function)(*arguments) == 0, function


@pytest.fixture(scope="module", autouse=True)
def context():
    handle = c_void_p()
    cuda("cuInit", 0)
    cuda("cuDevicePrimaryCtxRetain", byref(handle), 0)
    cuda("cuCtxSetCurrent", handle)


@pytest.fixture
def matcher(options, geometry):
    return cstereo.Matcher(options._replace(backend="cuda"), geometry)


class OnDevice:
    """A copy of a contiguous array. `changes` go into its interface."""

    def __init__(self, array, **changes):
        self.address, self.bytes = c_void_p(), c_size_t(array.nbytes)
        cuda("cuMemAlloc_v2", byref(self.address), self.bytes)
        cuda("cuMemcpyHtoD_v2", self.address, c_void_p(array.ctypes.data), self.bytes)
        cuda("cuCtxSynchronize")
        data = (self.address.value, False)
        self.__cuda_array_interface__ = {**array.__array_interface__, "data": data, **changes}

    def __del__(self):
        cuda("cuMemFree_v2", self.address)


def download(array):
    interface = array.__cuda_array_interface__
    host = np.empty(interface["shape"], interface["typestr"])
    address = c_void_p(interface["data"][0])
    cuda("cuMemcpyDtoH_v2", c_void_p(host.ctypes.data), address, c_size_t(host.nbytes))
    return host


def test_gpu_takes_host_arrays_from_any_thread(matcher, pair, expected):
    with ThreadPoolExecutor(4) as threads:
        results = list(threads.map(lambda _: matcher.compute(*pair), range(40)))
    assert all(np.array_equal(result, expected) for result in results)
    assert cstereo.system_info().devices[0].multiprocessors > 0


def test_gpu_results_are_where_the_left_image_is(matcher, pair, expected):
    result = matcher.compute(OnDevice(pair[0]), OnDevice(pair[1]))
    assert isinstance(result, cstereo.DeviceArray)
    assert result.shape == expected.shape and result.dtype == np.int16
    assert np.array_equal(download(result), expected)
    assert np.array_equal(matcher.compute(pair[0], OnDevice(pair[1])), expected)


def test_gpu_uses_a_maps_memory_again_only_once_it_is_gone(matcher, pair, expected):
    def address_of(array):
        return array.__cuda_array_interface__["data"][0]

    left, right = map(OnDevice, pair)
    kept, other = matcher.compute(left, right), matcher.compute(right, left)
    address = address_of(other)
    del other
    assert address_of(matcher.compute(right, left)) == address != address_of(kept)
    assert np.array_equal(download(kept), expected)


def test_gpu_pipeline_keeps_the_arrays_of_its_pairs_in_flight(options, pair, expected):
    pipeline = cstereo.Pipeline(options, backend="cuda")
    for _ in range(3):
        pipeline.submit(*map(OnDevice, pair), origin="stills")
    assert all(np.array_equal(pipeline.receive().disparity, expected) for _ in range(3))


def test_gpu_fills_device_outputs(matcher, options, geometry, pair):
    host = {
        "out": np.zeros((90, 160), np.int16),
        "confidence": np.zeros((90, 160), np.uint8),
        "depth_m": np.zeros((90, 160), np.float32),
        "points": np.zeros((90, 160, 4), np.float32),
    }
    device = {name: OnDevice(array) for name, array in host.items()}
    cstereo.Matcher(options, geometry).compute(*pair, **host)
    padded = [np.hstack([image, image[:, :3]]) for image in pair]
    views = [OnDevice(image, shape=(90, 160), strides=(163, 1)) for image in padded]
    assert matcher.compute(*views, **device) is device["out"]
    for name, array in host.items():
        assert download(device[name]).tobytes() == array.tobytes(), name


@pytest.mark.parametrize("late", ["left", "out"])
@pytest.mark.parametrize("kind", ["named", "unnamed", "legacy", "per thread"])
def test_gpu_waits_for_an_arrays_stream(matcher, pair, expected, kind, late):
    stream = c_void_p({"legacy": 1, "per thread": 2}.get(kind))
    if not stream:
        cuda("cuStreamCreate", byref(stream), 1)  # Not tied to the default stream.
    key = {} if kind == "unnamed" else {"stream": stream.value}
    blank = np.zeros_like(expected)
    if late == "left":
        left, out = OnDevice(np.zeros_like(pair[0]), **key), OnDevice(blank, stream=None)
        target, source = left, OnDevice(pair[0])
    else:
        left, out = OnDevice(pair[0], stream=None), OnDevice(blank, **key)
        target, source = out, OnDevice(blank)
    matcher.compute(left, pair[1], out=out)  # Allocating would wait for the stream too.

    cuda("cuLaunchHostFunc", stream, ctypes.CDLL(None).usleep, c_void_p(200_000))
    cuda("cuMemcpyDtoDAsync_v2", target.address, source.address, source.bytes, stream)
    matcher.compute(left, pair[1], out=out)
    cuda("cuCtxSynchronize")
    assert np.array_equal(download(out), expected)


def test_gpu_refuses_what_it_cannot_read(matcher, pair, expected):
    for changes, error, message in [
        ({"data": (pair[0].ctypes.data, False)}, cstereo.CudaError, "left is in host memory"),
        ({"strides": (1, 90)}, ValueError, "left has the strides"),
        ({"mask": OnDevice(pair[0])}, TypeError, "left has a mask"),
    ]:
        with pytest.raises(error, match=message):
            matcher.compute(OnDevice(pair[0], **changes), pair[1])
    assert np.array_equal(matcher.compute(*pair), expected)


def test_gpu_with_cupy(matcher, pair, expected):
    cupy = pytest.importorskip("cupy")
    with cupy.cuda.Stream(non_blocking=True):
        frame = cupy.asarray(np.hstack(pair))
        result = cupy.asarray(matcher.compute(frame[:, :160], frame[:, 160:]))
        assert np.array_equal(result.get(), expected)


def test_gpu_with_torch(matcher, pair, expected):
    torch = pytest.importorskip("torch")
    left, right = (torch.from_numpy(image).cuda() for image in pair)
    result = torch.as_tensor(matcher.compute(left, right), device="cuda")
    assert np.array_equal(result.cpu().numpy(), expected)
    out = torch.empty((90, 160), dtype=torch.int16, device="cuda")
    assert torch.equal(matcher.compute(left, right, out=out), result)
