"""A recipe's stages, their fingerprints, and publishing them as one build."""
