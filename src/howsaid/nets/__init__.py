"""Speech encoders, run from their checkpoints' weights."""
