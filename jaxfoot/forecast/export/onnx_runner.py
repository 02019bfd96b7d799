"""A script, given an ONNX model and files of inputs, that replaces each with the outputs."""

import sys

import numpy as np

if __name__ == "__main__":
    import onnxruntime

    model, *files = sys.argv[1:]
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # By default it takes cores that the process was not given.
    session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
    for file in files:
        with np.load(file) as inputs:
            outputs = session.run(None, dict(inputs))
        np.savez(file, *outputs)
