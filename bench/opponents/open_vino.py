"""The exported network in OpenVINO's runtime."""

import sys
from collections.abc import Callable

import numpy as np

from bench.opponents.problem import Problem

# `import openvino` loads its converter if it can, and that reports every import over the network.
sys.modules["openvino.tools.ovc"] = sys.modules["openvino_telemetry"] = None

import openvino  # noqa: E402


def forecasting(
    problem: Problem, path: str, chunk: int, cores: int, streams: int
) -> Callable[[], np.ndarray]:
    """`streams` chunks at once, each on its share of the cores."""
    settings = {
        # Left alone, it picks bfloat16 wherever the processor has it.
        "INFERENCE_PRECISION_HINT": "f32",
        "PERFORMANCE_HINT": "THROUGHPUT" if streams > 1 else "LATENCY",
        "NUM_STREAMS": str(streams),
        "INFERENCE_NUM_THREADS": cores,
    }
    model, chunks = openvino.Core().compile_model(path, "CPU", settings), problem.chunks(chunk)
    if streams == 1:
        request = model.create_infer_request()
        return lambda: np.concatenate(
            [request.infer(feed, share_inputs=True)[0] for feed in chunks]
        )

    # With a second request waiting, a stream never idles while Python feeds it.
    queue, forecasts = openvino.AsyncInferQueue(model, 2 * streams), {}
    queue.set_callback(lambda done, i: forecasts.update({i: done.get_output_tensor().data.copy()}))

    def call() -> np.ndarray:
        for index, feed in enumerate(chunks):
            queue.start_async(feed, index)
        queue.wait_all()
        return np.concatenate([forecasts.pop(index) for index in range(len(chunks))])

    return call
