"""One module for each thing that a user does with a workspace or a file. Each returns data and prints nothing."""
