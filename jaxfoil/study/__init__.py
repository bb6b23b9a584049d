"""From a table to a pick: the steps of a run, and what is reported of it."""
