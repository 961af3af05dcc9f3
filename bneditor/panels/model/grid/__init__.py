"""A spreadsheet of probabilities: frozen labels on the left, cells with bars on the right."""
