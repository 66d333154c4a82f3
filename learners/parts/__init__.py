"""What the learners share: coordinates, filters, losses and a solver."""
