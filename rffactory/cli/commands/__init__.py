"""Each command's options and help. A command imports its work only when it is called, so that --help is quick."""
