"""What games leave behind: records, a run's folder, and the standings."""
