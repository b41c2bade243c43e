"""The table model: input and output, parsing, editing and data checks."""
