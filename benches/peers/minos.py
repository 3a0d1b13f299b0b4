"""Times iminuit's MINOS and a loop of warm refits on the small workloads, beside bin/inference.rs.

Usage: minos.py [WORKLOAD..], after data.py has written seed 1.
"""

import sys
from functools import lru_cache

import numpy as np
from iminuit import Minuit

import data
from harness import Job, load, median_seconds, prepare
from peer_iminuit import KERNELS, over_blocks


def minimum(job: Job, cost) -> Minuit:
    arrays = prepare(job)
    evaluate = lru_cache(4)(lambda key: cost(np.frombuffer(key), arrays))  # value and gradient share a call
    minuit = Minuit(
        lambda theta: evaluate(theta.tobytes())[-1], job.start, grad=lambda theta: evaluate(theta.tobytes())[:-1]
    )
    minuit.errordef, minuit.strategy, minuit.tol = Minuit.LIKELIHOOD, 0, 0.01
    return minuit.migrad()


def measure(name: str) -> None:
    workload = data.WORKLOADS[name]
    table = load(data.WORK / "data" / "seed1" / f"{name}-small.f64", workload.rows["small"])
    job = Job("iminuit", name, 0, np.array(workload.start, float), table, 1, data.WORK)
    cost = over_blocks(KERNELS[name], False)
    best = minimum(job, cost).hesse()
    interval = median_seconds(lambda: best.minos(cl=0.95), 0.5) / best.npar
    line = f"{name:12} MINOS {interval * 1e6:8.0f} µs a parameter"
    if name != "seir":  # its kernel takes the days in order, so it cannot be resampled
        rng, rows = np.random.default_rng(1), table.shape[1]

        def refit() -> None:
            resample = np.ascontiguousarray(table[:, rng.integers(rows, size=rows)])
            minimum(job._replace(table=resample, start=np.array(best.values)), cost)

        line += f"   1,000 refits {median_seconds(refit, 0.5) * 1e6:8.0f} ms"
    print(line, flush=True)


if __name__ == "__main__":
    for name in sys.argv[1:] or data.WORKLOADS:
        measure(name)
