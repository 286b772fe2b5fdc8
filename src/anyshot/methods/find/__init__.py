"""Finding the members of one rare class: which samples to ask about, and how many remain."""
