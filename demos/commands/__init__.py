"""One module for each subcommand of `arcgrad`."""
