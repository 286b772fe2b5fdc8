"""Tables of labels from outside: what their rows say, and which sample each one means."""
