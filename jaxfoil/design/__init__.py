"""What is designed: sections, motions, cases and the design space."""
