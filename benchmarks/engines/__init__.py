"""The same work, as the users of each engine would write it.

Each function takes a problem and returns `step`, which runs forward, backward and update, and
returns the loss in a form that `float` accepts.
"""
