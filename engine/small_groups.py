"""The fewest students behind a statistic that is shown to someone who cannot see each of them."""

MIN_GROUP = 10
