"""Frames of pandas as Arrow tables, and back. What would not come back equal is refused."""
