"""`compile`: record a loss function once, and write out its backward pass as plain Python.

recording.py runs the function, and then the rules, on Values. writer.py turns that graph into
the lines of listing.py. entry.py wraps the program in its guards, and compiled.py keeps one
program for each shape of arguments.
"""

from .compiled import Compiled, compile
