"""Datasets and models as files that open without RF Factory."""
