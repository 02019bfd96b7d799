"""The exported network in ONNX Runtime. Import it in a worker only, where telemetry is off."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import onnxruntime

from bench.opponents.problem import Problem


def forecasting(
    problem: Problem, path: str, chunk: int, cores: int, streams: int
) -> Callable[[], np.ndarray]:
    """`streams` chunks at once, each on its share of the cores."""
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_ALL
    options.intra_op_num_threads = cores // streams
    session = onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])
    chunks, each = problem.chunks(chunk), ThreadPoolExecutor(streams).map if streams > 1 else map
    return lambda: np.concatenate(list(each(lambda feed: session.run(None, feed)[0], chunks)))
