"""What the attacks share. The functions named here are public, for attacks of your own."""

from adversaries.parts.toolkit import across, draw_clean, normal, project, unwhiten, whiten

__all__ = ["across", "draw_clean", "normal", "project", "unwhiten", "whiten"]
