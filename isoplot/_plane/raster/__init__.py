"""From segments and regions to the coverage of pixels."""
