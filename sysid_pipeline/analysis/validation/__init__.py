"""Whether a model predicts motion: scores, gates, parity and known truths."""
