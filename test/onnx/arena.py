"""Memory that NumPy lays out and csl works on: on the host, or in a copy on the GPU."""

from contextlib import contextmanager

import numpy as np

from tools import c_api

DLPACK_CODES = {
    **dict.fromkeys(["int8", "int32", "int64"], 0),
    "uint8": 1,
    **dict.fromkeys(["float16", "float32", "float64"], 2),
    "bfloat16": 4,
    "bool": 6,
    "float8_e4m3fn": 10,
    "float8_e5m2": 12,
}
POISON = 0x7B


class Arena(c_api.Library):
    def __init__(self, library, on_gpu):
        super().__init__(library, self.describe)
        self.memory = np.full(1 << 20, POISON, np.uint8)
        self.used = 0
        self.on_gpu = on_gpu
        self.base = self.memory.ctypes.data

    def empty(self, shape, dtype):
        array = np.ndarray(shape, dtype, self.memory, self.used)
        self.used += array.nbytes // 16 * 16 + 16
        return array

    def holding(self, values):
        array = self.empty(values.shape, values.dtype)
        array[...] = values
        return array

    def describe(self, array):
        offset = array.ctypes.data - self.memory.ctypes.data
        assert array.size == 0 or 0 <= offset < self.used, "NumPy made a copy, not a view"
        return c_api.DLTensor(
            data=self.base,
            byte_offset=offset if array.size else 0,
            device_type=c_api.CUDA if self.on_gpu else c_api.CPU,
            ndim=array.ndim,
            code=DLPACK_CODES[array.dtype.name],
            bits=8 * array.itemsize,
            lanes=1,
            shape=c_api.integers(array.shape),
            strides=c_api.integers([stride // array.itemsize for stride in array.strides]),
        )

    @contextmanager
    def running(self):
        """What csl writes in here reaches the arrays at the end."""
        if not self.on_gpu:
            yield
            return
        import torch

        copy = torch.from_numpy(self.memory).cuda()
        self.base, self.stream = copy.data_ptr(), torch.cuda.current_stream().cuda_stream
        yield
        self.memory[:] = copy.cpu().numpy()
