"""Beyond the assignment: steps, ferns and boosting, and the classifiers that go by a name."""
