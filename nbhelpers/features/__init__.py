"""From images to codes, and the steps that prepare or distort images."""
