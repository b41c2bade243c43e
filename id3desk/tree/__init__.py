"""The trained model: nodes, features, conditions, rules and serialization."""
