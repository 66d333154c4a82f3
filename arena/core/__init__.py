"""The vocabulary that every layer shares: samples, halfspaces, names and errors."""
