"""The parts of differential_test.py."""
