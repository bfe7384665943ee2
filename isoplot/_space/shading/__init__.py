"""From the hits of rays to colours."""
