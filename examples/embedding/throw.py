"""Calls an export from Python, with ctypes. Run it with `make python`."""

import ctypes
import sys

OUTPUTS = 2  # PROJECTILE_OUTPUTS in projectile.h


def predict(library: ctypes.CDLL, rows: list[list[float]]) -> list[list[float]]:
    values = [value for row in rows for value in row]
    inputs = (ctypes.c_float * len(values))(*values)
    outputs = (ctypes.c_float * OUTPUTS * len(rows))()
    library.projectile_predict_batch.restype = None
    library.projectile_predict_batch(inputs, outputs, ctypes.c_size_t(len(rows)))
    return [list(row) for row in outputs]


if __name__ == "__main__":
    throws = [[20.0, angle, 2.0] for angle in (30.0, 45.0, 60.0)]
    for distance, seconds in predict(ctypes.CDLL(sys.argv[1]), throws):
        print(f"{distance:.3f} m in {seconds:.3f} s")
