"""What the readers are built on: containers, layouts of arrays, and what files and their variables are called."""
