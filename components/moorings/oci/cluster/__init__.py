"""An OKE cluster and its node pools."""
