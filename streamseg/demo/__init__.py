"""Sample footage, rendered with its ground truth, for the demo and the tests."""
