"""The `arcgrad` command, the lecture, the exercises and the examples."""
