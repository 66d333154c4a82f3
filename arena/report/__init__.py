"""From results to a page, figures and tables that can be handed on."""
