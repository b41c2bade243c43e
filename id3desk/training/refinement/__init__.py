"""The Recommended method: distillation, tree alternating optimization and size selection."""
