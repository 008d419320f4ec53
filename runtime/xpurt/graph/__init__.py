"""The torch.compile backend. `backend.py` follows a graph from its capture to its run."""
