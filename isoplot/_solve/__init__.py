"""The one driver of every search: it sets the budget, picks the method, retries and warns."""
