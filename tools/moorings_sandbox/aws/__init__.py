"""AWS, as moto plays it, with its gaps filled and its faults mended."""
