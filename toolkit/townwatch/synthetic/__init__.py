"""A synthetic city with a known truth, for the demo, tests and benchmarks. Nothing in it is real."""
