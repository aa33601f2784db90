"""What makes paper/ fast and is not in the paper. It changes no result, but for AWARD's refits."""
