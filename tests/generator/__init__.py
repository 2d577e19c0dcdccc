"""Random kernels that are correct by construction, the same with one planted bug, and a trial that runs both.

They are OpenCL C 1.2 with integers and exactly rounded floats, so every device must give the same bits.
"""
