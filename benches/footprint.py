"""Runs a command, and prints its seconds and its peak memory in MB.

A child's peak counts that of the process that started it, so the starter must be small.
"""

import resource
import subprocess
import sys
import time

if __name__ == "__main__":
    start = time.perf_counter()
    subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
    seconds, peak = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
    print(seconds, peak / (1e6 if sys.platform == "darwin" else 1e3))
