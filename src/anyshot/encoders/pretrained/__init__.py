"""Pretrained models, run by PyTorch."""
