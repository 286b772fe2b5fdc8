"""Cheap students that answer for the full model where they can. docs/methods/cascade.md has why.

`regression` fits a student's scores, `student` turns them into answers and doubts, `gates` decides
how much doubt is allowed, and `distillation` puts the three together.
"""
