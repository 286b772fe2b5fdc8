"""From stored decisions to a fitted model."""
