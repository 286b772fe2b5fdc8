"""Why the attribute model errs, and whether a steer helped."""
