import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # as in a stage's own process; it must be set before NumPy is imported
