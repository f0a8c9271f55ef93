"""One solution for each exercise. The marker does not use them."""
