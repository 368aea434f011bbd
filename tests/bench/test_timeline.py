"""The timeline's stages, from samples whose stages are known."""

from collections import Counter

import pytest

from bench import timeline
from bench.sampling import Sample


def test_each_stage_gets_its_own_seconds_calls_and_cpu_time():
    starts = {"Engine": 0, "Adapter": 3, "Program": 21}
    calls = {
        4: ["GetCallerIdentity"],
        8: ["DescribeVpcs", "GetRole"],
        17: ["GET vcns"],
        23: ["GetCallerIdentity"],
        27: ["DescribeImages"],
        29: ["GetHostedZone"],
    }
    samples = [
        Sample(
            tick / 16,
            Counter({owner: tick - start + 1 for owner, start in starts.items() if tick >= start}),
            calls.get(tick, []),
        )
        for tick in range(41)
    ]
    stages = timeline.stages_of(samples).values()
    assert [stage["Seconds"] * 16 for stage in stages] == pytest.approx([2, 5, 13, 6, 4, 10])
    assert [stage["Calls"] for stage in stages] == [0, 1, 3, 1, 2, 0]
    assert [stage["Program"] for stage in stages] == [0, 0, 0, 6, 4, 10]
