"""Recognition, synthesis and prosody."""
