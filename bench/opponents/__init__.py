"""The same work in PyTorch, ONNX Runtime, OpenVINO, NumPy and SciPy."""
