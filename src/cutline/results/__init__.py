"""What users hold: evaluations, curves, cuts, confusion matrices and comparisons."""
