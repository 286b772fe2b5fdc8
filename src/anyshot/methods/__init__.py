"""The mathematics: arrays in, arrays out. `contracts.py` says what a method takes and gives."""
