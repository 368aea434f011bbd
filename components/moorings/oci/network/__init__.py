"""A VCN laid out for OKE."""
