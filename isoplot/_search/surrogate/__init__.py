"""A cheap interpolant of a costly f, built from as few of its values as will do."""
