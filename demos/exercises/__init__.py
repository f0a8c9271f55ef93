"""A course of exercises, and its marker.

course/ holds the exercises and solutions/ their answers. catalog.py tells which exercise a file
answers, marking.py gives each file a process of its own, and examiner.py runs in that process.
"""
