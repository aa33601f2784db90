"""From timestamps to sample rates, and from one sample rate to another."""
