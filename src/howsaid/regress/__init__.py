"""Frozen and fine-tuned regressors."""
