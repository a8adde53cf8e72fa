"""Everything that predicts, as a folder that can be run on any clip set."""
