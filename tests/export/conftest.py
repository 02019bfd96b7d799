import os
import sys

import pytest

# Left alone, both runtimes report their use over the network as soon as they are imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
sys.modules["openvino.tools.ovc"] = sys.modules["openvino_telemetry"] = None


@pytest.fixture
def in_onnx_runtime():
    """From a model's file or bytes to a function of its inputs."""
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1

    def opened(model):
        session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
        return lambda inputs: session.run(None, inputs)

    return opened


@pytest.fixture
def in_openvino():
    core = pytest.importorskip("openvino").Core()

    def opened(model):
        precision = {"INFERENCE_PRECISION_HINT": "f32"}
        compiled = core.compile_model(core.read_model(model), "CPU", precision)
        return lambda inputs: list(compiled(inputs).to_tuple())

    return opened
