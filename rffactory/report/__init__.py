"""The HTML report and the pictures of each stage."""
