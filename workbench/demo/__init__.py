"""The example study, and the simulated people and instruments that take part in it."""
