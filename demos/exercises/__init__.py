"""A course of exercises, and its marker. course/ holds the exercises, and solutions/ their answers.

What was handed in   submissions finds the files, students whose they are, catalog what they answer
Marking one file     examiner takes it through the Parts of op_parts or of stages/
What is right        key holds an op's cases, and own_work tells a formula from a shortcut
A whole class        marking gives each file a process, and gradebook writes the marks out
"""
