"""Logistic regression on the core's rows, and the greedy selection that it guides."""
