"""Pretrained encoders as ONNX graphs. `writing` needs PyTorch, and `running` does not."""

import os

# By default ONNX Runtime reports its use to its maker, from the moment that it is imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
