"""What a person decided, as it is stored."""
