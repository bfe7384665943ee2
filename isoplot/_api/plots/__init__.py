"""Whole plots, framed and coloured, that the terminal and the command can both show."""
