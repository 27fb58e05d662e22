"""Decompose a ridge problem, tall, wide or sparse. Start at `plain`, then `routes`."""
