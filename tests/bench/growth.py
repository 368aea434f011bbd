"""How time and memory grow with the number of resources. Start-up is left out of the times."""

import subprocess
import sys

from bench.figures import ROUNDS, Figure, ratio


def of(workload, title):
    def run(size):
        command = [sys.executable, "-m", "bench.workloads", workload, str(size)]
        return [float(each) for each in subprocess.check_output(command).split()]

    rounds = [(run(1_000), run(10_000)) for _ in range(ROUNDS)]
    small, large = ([seconds for seconds, _ in side] for side in zip(*rounds, strict=True))
    yield ratio(f"{title}: 10,000 resources / 1,000", large, small, 12)
    peak = max(megabytes for _, (_, megabytes) in rounds)
    yield Figure(f"{title}: memory for 10,000", peak, 500, "peak, input included", "MB")
