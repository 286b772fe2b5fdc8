"""Every edit. Each changes a draft and says what it did."""
