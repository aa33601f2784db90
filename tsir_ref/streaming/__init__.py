"""Train on a continuous stream, and spot events in one."""
