"""`pykitchen compare`: runs a job in Kettle and in pykitchen, on copies, and tells whether the results are the same.

`comparing` holds the order of the work. See docs/compare.md.
"""
