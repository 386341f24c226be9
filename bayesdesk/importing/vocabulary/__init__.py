"""What headers and cells usually mean."""
