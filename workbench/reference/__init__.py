"""The reference set: its value in memory, and its sealed folder."""
