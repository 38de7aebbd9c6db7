"""A model through `bakeprop export`, a C compiler and ctypes."""

import ctypes
import subprocess
import tempfile
from pathlib import Path

import numpy as np

from tests.parity.network import BAKEPROP


def exported_outputs(model: str, inputs: np.ndarray, width: int) -> tuple[np.ndarray, np.ndarray]:
    """What the export of `network net` gives for the rows, one by one and as a batch."""
    rows = np.ascontiguousarray(inputs, np.float32).reshape(len(inputs), -1)
    singly, batched = np.zeros((2, len(rows), width), np.float32)
    with tempfile.TemporaryDirectory() as folder:
        source, built = Path(folder, "net.c"), Path(folder, "net.so")
        subprocess.run([BAKEPROP, "export", model, "-o", folder], check=True)
        flags = ["-O1", "-march=native", "-shared", "-fPIC"]
        subprocess.run(["cc", *flags, source, "-o", built, "-lm"], check=True)
        library = ctypes.CDLL(str(built))
    for row, output in zip(rows, singly, strict=True):
        library.net_predict(row.ctypes, output.ctypes)
    library.net_predict_batch(rows.ctypes, batched.ctypes, ctypes.c_size_t(len(rows)))
    return singly, batched
