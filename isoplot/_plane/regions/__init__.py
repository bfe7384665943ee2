"""Where a condition holds, or a value lies between two levels."""
