"""Five short programs to read in class. Run one as `python -m demos.examples.xor`.

xor, moons, digits, vanishing and transformer each print what they found and save their pictures
in the folder arcgrad-examples. digits takes its data from scikit-learn.
"""
