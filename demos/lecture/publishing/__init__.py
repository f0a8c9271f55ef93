"""From chapters to files. Read chapter.py first, then files.py."""
