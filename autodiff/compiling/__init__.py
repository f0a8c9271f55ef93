"""`compile`: record a loss function once, and write out its backward pass as plain Python.

compiled.py    keeps one program for each shape of arguments
repeating.py   makes sure that a recording does what the function does, and would again
    reach.py, watches.py: all that the function can reach, and whether it has changed
recording.py   runs the function, and then the rules, on Values
    arguments.py, plain.py, recorder.py: Values that stand in for the plain arguments
    pieces.py: one gradient for all reads of an array
program.py     lays the graph out as a forward and a backward pass
    translator.py, calls.py: the Python for one node
    listing.py: names for the lines, without repeats or dead code
entry.py       puts checks before the program, and the `.grad` updates after it
"""

from .compiled import Compiled, compile
