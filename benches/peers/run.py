"""Runs wilks and each peer on each workload, writes the results as JSON and prints the ratios."""

import argparse
import json
import os
import signal
import subprocess
import sys
from itertools import groupby
from pathlib import Path
from time import perf_counter
from typing import Any, NamedTuple

import numpy as np

sys.dont_write_bytecode = True
import data  # noqa: E402

HERE = Path(__file__).resolve().parent
BUILD = data.WORK / "build"
ALL = tuple(data.WORKLOADS)

Row = dict[str, Any]


class Peer(NamedTuple):
    script: str
    workloads: tuple[str, ...]
    sources: tuple[str, ...] = ()  # what build.sh compiles
    env: dict[str, str] = {}


# Keeps freed memory in the process, so that large temporaries cost no page faults.
KEEP_MEMORY = {"MALLOC_MMAP_MAX_": "0", "MALLOC_TRIM_THRESHOLD_": str(2**36), "MALLOC_ARENA_MAX": "1"}
# For peers that make only small BLAS calls, which its threads slow down.
SERIAL_BLAS = {"OPENBLAS_NUM_THREADS": "1"}
# Stan's compiler may be newer than the C++ runtime that Python would load first.
STAN_RUNTIME = {"LD_PRELOAD": str(data.WORK / "stan/lib/libstdc++.so.6")}
# Compiles a small loop to one kernel. Without it the ODE gradient is 20 times slower.
XLA_LOOPS = {"XLA_FLAGS": "--xla_backend_extra_options=xla_cpu_small_while_loop_byte_threshold=1000000"}


PEERS = {
    "wilks": Peer("../src/bin/workloads.rs", ALL),
    "tmb": Peer("peer_tmb.R", ALL, ("tmb_models.cpp",), SERIAL_BLAS),
    "stan": Peer("peer_stan.py", ALL, ("models.stan", "stan_driver.cpp"), STAN_RUNTIME),
    "jax": Peer("peer_jax.py", ALL, env=SERIAL_BLAS | XLA_LOOPS),
    "iminuit": Peer("peer_iminuit.py", ALL, env=SERIAL_BLAS),
    "scipy": Peer("peer_specialists.py", ("gamma",)),
    "glum": Peer("peer_specialists.py", ("logistic",)),
    "sklearn": Peer("peer_specialists.py", ("logistic",)),
    "statsmodels": Peer("peer_specialists.py", ("logistic", "negbin")),
    "glm.fit": Peer("peer_specialists.R", ("logistic",), env=SERIAL_BLAS),
    "glm.nb": Peer("peer_specialists.R", ("negbin",), env=SERIAL_BLAS),
    "survreg": Peer("peer_specialists.R", ("weibull",), env=SERIAL_BLAS),
}


def compile_seconds(name: str) -> float:
    """Builds a peer's models if they are out of date; returns how long the last build took."""
    if not PEERS[name].sources:
        return 0.0
    stamp = BUILD / f"{name}.seconds"
    changed = max((HERE / file).stat().st_mtime for file in (*PEERS[name].sources, "build.sh"))
    if not stamp.exists() or stamp.stat().st_mtime < changed:
        print(f"compiling {name}", file=sys.stderr)
        begin = perf_counter()
        subprocess.run(["bash", HERE / "build.sh", name], check=True, stdout=sys.stderr)
        stamp.write_text(str(perf_counter() - begin))
    return float(stamp.read_text())


def run_peer(name: str, workload: str, size: str, csv: Path) -> Row:
    """Runs one peer in a process of its own and returns its variants, not yet judged."""
    row: Row = {"workload": workload, "size": size, "peer": name, "variants": []}
    row |= dict.fromkeys(("grad_s", "fit_s", "compile_s", "loglik"))
    if workload not in PEERS[name].workloads:
        return row | {"status": "unsupported"}
    job = {
        "peer": name,
        "workload": workload,
        "number": data.number(workload),
        "start": data.WORKLOADS[workload].start,
        "table": str(csv.with_suffix(".f64")),
        "rows": data.WORKLOADS[workload].rows[size],
        "threads": len(os.sched_getaffinity(0)),
        "build": str(BUILD),
    }
    script = PEERS[name].script
    program = [data.WORK / "r/bin/Rscript"] if script.endswith(".R") else [data.WORK / "py/bin/python", "-B"]
    command = [*program, script, json.dumps(job)]
    env = {k: v for k, v in os.environ.items() if k not in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")}
    if name == "wilks":  # as users get it: no flags, and the allocator's defaults
        command = ["cargo", "run", "--quiet", "--release", "--bin", "workloads", "--", "--json", csv]
    else:
        env |= KEEP_MEMORY | PEERS[name].env
    done = subprocess.run(command, cwd=HERE, env=env, capture_output=True, text=True)
    lines = [line for line in done.stdout.splitlines() if line.startswith("{")]
    row["variants"] = [json.loads(line, parse_constant=lambda _: None) for line in lines]  # NaN: None
    if done.returncode == -signal.SIGALRM:
        row["error"] = "a fit took over 60 s"
    elif done.returncode:
        row["error"] = f"exit {done.returncode}: {done.stderr[-500:]}"
    return row | {"status": "failed"}


def judge(cell: list[Row], build_s: dict[str, float]) -> None:
    """Marks the variants that reach the best optimum, and gives each peer its fastest of them."""
    finished = [v for row in cell for v in row["variants"] if v.get("loglik") is not None and None not in v["se"]]
    if not finished:
        return
    best = max(v["loglik"] for v in finished)
    for v in finished:
        v["converged"] = best - v["loglik"] <= min(1e-6 * abs(best), 1e-3)
    usual_se = np.median([v["se"] for v in finished if v["converged"]], axis=0)
    for row in cell:
        good = [v for v in row["variants"] if v.get("converged")]
        if good:
            fastest = min(good, key=lambda v: v["fit_s"])
            row |= {key: fastest[key] for key in ("variant", "fit_s", "loglik", "estimate", "se", "peak_rss_mb")}
            row["grad_s"] = min((v["grad_s"] for v in good if v["grad_s"]), default=None)
            row["compile_s"] = fastest["compile_s"] + build_s[row["peer"]]
            row["se_deviation"] = float(np.abs(fastest["se"] / usual_se - 1).max())
            row["status"] = "ok"
        elif any("converged" in v for v in row["variants"]):
            row["status"] = "not converged"


def duration(seconds: float | None) -> str:
    if seconds is None:
        return "-"
    scale, unit = (1e6, "us") if seconds < 9.995e-4 else (1e3, "ms") if seconds < 0.9995 else (1, "s")
    return f"{seconds * scale:.3g} {unit}"


def report(rows: list[Row]) -> None:
    general = [name for name, peer in PEERS.items() if peer.workloads == ALL]
    for key in ("grad_s", "fit_s"):
        print(f"\n{key:18}" + "".join(f"{name:>10}" for name in general) + f"{'best specialist':>22}  best peer, ratio")
        ratios = []
        for (workload, size), cell in groupby(rows, lambda row: (row["workload"], row["size"])):
            times = {row["peer"]: row[key] for row in cell if row[key]}
            ranked = sorted(set(times) - {"wilks"}, key=times.__getitem__)
            specialist = next((f"{name} {duration(times[name])}" for name in ranked if name not in general), "-")
            columns = "".join(f"{duration(times.get(name)):>10}" for name in general)
            best = ranked[0] if ranked else "-"
            # Any peer could reduce gamma's gradient to sufficient statistics, so it gets no ratio.
            if ranked and "wilks" in times and (workload, key) != ("gamma", "grad_s"):
                ratios.append(times[best] / times["wilks"])
                best += f" {ratios[-1]:.1f}"
            print(f"{workload:11}{size:7}{columns}{specialist:>22}  {best}")
        if ratios:
            print(f"geometric mean of {len(ratios)} ratios: {np.exp(np.log(ratios).mean()):.1f}")
    print()
    for row in rows:
        where = f"{row['workload']} {row['size']} {row['peer']}"
        if row["status"] not in ("ok", "unsupported") or "error" in row:
            print(f"{where}: {row['status']} {row.get('error', '')}")
        if row.get("se_deviation", 0) > 0.01:
            print(f"{where}: a standard error is {row['se_deviation']:.1%} from the peers' median")
        for v in row["variants"]:
            if not v.get("converged"):
                print(f"{where}: variant {v['variant']} not counted: {v.get('error', 'not converged')}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--size", choices=data.SIZES)
    parser.add_argument("--only", default=",".join(ALL), metavar="WORKLOAD,...")
    parser.add_argument("--peers", default=",".join(PEERS), metavar="NAME,...")
    parser.add_argument("--out", type=Path, required=True)
    args = parser.parse_args()
    workloads, peers = args.only.split(","), args.peers.split(",")
    for chosen, known in ((workloads, ALL), (peers, PEERS)):
        if unknown := set(chosen) - set(known):
            parser.error(f"unknown: {', '.join(sorted(unknown))}; choose from {', '.join(known)}")

    build_s = {name: compile_seconds(name) for name in peers}
    rows: list[Row] = []
    for workload in workloads:
        for size in data.WORKLOADS[workload].rows:
            if args.size in (None, size):
                print(workload, size, file=sys.stderr)
                csv = data.write(workload, size, args.seed)
                cell = [run_peer(name, workload, size, csv) for name in peers]
                judge(cell, build_s)
                rows += cell
                args.out.write_text(json.dumps(rows, indent=1) + "\n")
    report(rows)


if __name__ == "__main__":
    main()
