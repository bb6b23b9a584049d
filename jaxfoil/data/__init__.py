"""Tables in and out, and the bundled one."""
