"""Parts of the standards' physical layers that several signals share."""
