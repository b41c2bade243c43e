"""Split criteria: the only training code that reads the target."""
