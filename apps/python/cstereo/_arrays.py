"""Turns arrays into the library's views.

NumPy's __array_interface__ and __cuda_array_interface__ describe memory with the same keys, so one
reader serves both.
"""

import weakref
from collections import deque
from typing import TYPE_CHECKING, Any, Deque, Dict, List, Optional, Tuple, Union

import numpy as np

from . import _core
from ._errors import CudaError, Error, OptionError

if TYPE_CHECKING:
    from typing import Protocol

    from numpy.typing import NDArray

    class CudaArray(Protocol):
        @property
        def __cuda_array_interface__(self) -> Any: ...

    Array = Union[NDArray[Any], CudaArray]

Shape = Tuple[int, ...]

WHOLE_DEVICE = 0  # The interface allows no stream 0.


class DeviceArray:
    """A result on the GPU. cupy.asarray and torch.as_tensor take it without a copy."""

    def __init__(self, memory: _core.DeviceMemory, shape: Shape, dtype: "np.dtype[Any]") -> None:
        self.shape = shape
        self.dtype = dtype
        self._memory = memory

    @property
    def __cuda_array_interface__(self) -> Dict[str, Any]:
        return {
            "version": 3,
            "shape": self.shape,
            "typestr": self.dtype.str,
            "data": (self._memory.address(), False),
            "strides": None,
            "stream": None,  # It is complete when the user gets it.
        }


class DeviceArrays:
    """Makes arrays on one GPU. It uses the memory of those that are gone, as allocating is slow."""

    def __init__(self) -> None:
        self._spare: Deque[Tuple[int, _core.DeviceMemory]] = deque(maxlen=2)

    def new(self, device: int, shape: Shape, dtype: "np.dtype[Any]") -> DeviceArray:
        size = int(np.prod(shape)) * dtype.itemsize
        spare_size, memory = self._spare.pop() if self._spare else (0, None)
        if memory is not None and spare_size == size:
            _core.wait_for(device, WHOLE_DEVICE)  # Work on the last array may still be queued.
        else:
            memory = _core.DeviceMemory(device, size)
        array = DeviceArray(memory, shape, dtype)
        weakref.finalize(array, self._spare.append, (size, memory))
        return array


class View:
    """The layout of an array, which it keeps alive. Errors call the array `name`."""

    def __init__(self, name: str, array: "Array") -> None:
        self.name = name
        self.array = array
        self.on_device = not isinstance(array, np.ndarray)
        kind = "__cuda_array_interface__" if self.on_device else "__array_interface__"
        interface = getattr(array, kind, None)
        if interface is None:
            raise TypeError(
                f"{name} is of type {type(array).__name__}, but must be a NumPy array "
                "or have __cuda_array_interface__"
            )
        if interface.get("mask") is not None:
            raise TypeError(f"{name} has a mask, which cannot be honoured")
        self.shape: Shape = tuple(interface["shape"])
        self.dtype = np.dtype(interface["typestr"])
        self.address, self.read_only = interface["data"]
        self._strides: Optional[Shape] = interface.get("strides")
        # A producer that has no such key, as PyTorch, may have work queued on any stream.
        self.stream: Optional[int] = interface.get("stream", WHOLE_DEVICE)

    def require(self, shape: Shape, dtype: "np.dtype[Any]") -> None:
        if self.dtype != dtype:
            raise TypeError(f"{self.name} has the dtype {self.dtype}, but must have {dtype}")
        if self.shape != shape:
            raise ValueError(f"{self.name} has the shape {self.shape}, but must have {shape}")

    def pitch(self) -> Optional[int]:
        """Bytes from row to row; None unless rows are packed and aligned, and run downwards."""
        row_bytes = self.dtype.itemsize
        for axis in range(len(self.shape) - 1, 0, -1):
            if self._strides and self.shape[axis] > 1 and self._strides[axis] != row_bytes:
                return None
            row_bytes *= self.shape[axis]
        pitch = self._strides[0] if self._strides and self.shape[0] > 1 else row_bytes
        aligned = (self.address | pitch) % self.dtype.itemsize == 0
        return pitch if aligned and pitch >= row_bytes else None

    def pixels(self) -> Tuple[int, int, int, int, bool]:
        pitch = self.pitch()
        if pitch is None:
            raise ValueError(
                f"{self.name} has the strides {self._strides}, but each row must be contiguous, "
                "aligned and after the one above it"
            )
        return self.address, self.shape[1], self.shape[0], pitch, self.on_device


class Gpu:
    """The GPU that is current as a matcher is made, or the reason why it has none."""

    def __init__(self, backend: str, fallback_reason: str = "") -> None:
        self._device = _core.current_device() if backend == "cuda" else None
        self._reason = fallback_reason and f": {fallback_reason}"

    def device_for(self, view: View) -> int:
        """The matcher's GPU, if it can reach the view."""
        if self._device is None:
            raise Error(f"{view.name} is on the GPU, but the backend is cpu{self._reason}")
        device = _core.device_of(view.address)
        if device != self._device:
            place = "in host memory" if device < 0 else f"on GPU {device}"
            raise CudaError(f"{view.name} is {place}, but the matcher is on GPU {self._device}")
        return device

    def wait_for(self, views: List[View]) -> None:
        """Lets the work that their owners have queued on any device arrays finish."""
        for device, stream in {
            (self.device_for(view), view.stream) for view in views if view.on_device
        }:
            if stream is not None:
                _core.wait_for(device, stream)


def input_view(name: str, array: "Array", colour_order: str) -> Tuple[View, str]:
    """An image, with the name of its pixel format."""
    if colour_order not in ("bgr", "rgb"):
        raise OptionError(f"colour_order is {colour_order!r}, but must be bgr or rgb")
    view = View(name, array)
    if view.dtype not in (np.dtype(np.uint8), np.dtype(np.uint16)):
        raise TypeError(f"{name} has the dtype {view.dtype}, but must have uint8 or uint16")
    bits = 8 * view.dtype.itemsize
    layouts: Dict[Shape, str] = {(): "grey", (1,): "grey", (3,): colour_order}
    if bits == 8:
        layouts[(4,)] = colour_order + "a"
    if len(view.shape) < 2 or view.shape[2:] not in layouts:
        raise ValueError(
            f"{name} has the shape {view.shape}, but must be (height, width) or "
            f"(height, width, channels) with {'1, 3 or 4' if bits == 8 else '1 or 3'} channels"
        )
    if not all(1 <= side <= _core.MAX_IMAGE_SIDE for side in view.shape):
        raise ValueError(
            f"{name} has the shape {view.shape}, but each side must be 1 to {_core.MAX_IMAGE_SIDE}"
        )
    if isinstance(array, np.ndarray) and view.pitch() is None:
        view = View(name, np.array(array, order="C"))
    return view, f"{layouts[view.shape[2:]]}{bits}"


def output_view(name: str, array: "Array", shape: Shape, dtype: "np.dtype[Any]") -> View:
    view = View(name, array)
    view.require(shape, dtype)
    if view.read_only:
        raise ValueError(f"{name} is read-only")
    return view


def require_apart(output: View, other: View) -> None:
    """Only host arrays are compared."""
    if not (output.on_device or other.on_device) and np.shares_memory(output.array, other.array):
        raise ValueError(f"{output.name} shares memory with {other.name}")
