"""What is particular to falling masses. Their models, verdicts and planning are those of blasts."""
