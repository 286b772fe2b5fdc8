"""The exported classifier: as ONNX, served, and on batches that have drifted."""
