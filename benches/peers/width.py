"""Times wilks beside a peer on models and inference beyond the eight workloads, and prints a table.

Each peer is the usual tool for the job, with its own starts, and gives standard errors where it can.
Unlike those of run.py, these peers are not tuned by hand.
"""

import json
import subprocess
import sys
import warnings
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow.csv
import statsmodels.api as sm
from glum import GeneralizedLinearRegressor
from iminuit import Minuit
from numpy.random import Generator
from scipy import optimize, special, stats
from sklearn.linear_model import Lasso
from statsmodels.othermod.betareg import BetaModel

import data
import peer_iminuit
import peer_stan
from harness import Job, median_seconds
from run import compile_seconds, duration

Frame = pd.DataFrame
Timed = Callable[[], float]  # returns the number that wilks should confirm, or NaN


def regression(count: int, draw: Callable[[Generator, np.ndarray], np.ndarray]) -> Callable[[Generator, int], data.Columns]:
    def simulate(rng: Generator, n: int) -> data.Columns:
        x, eta = data.covariates(rng, n, count, intercept=0.3)
        return {"y": draw(rng, eta * min(1, 3 / count**0.5)), **x}

    return simulate


def delays(rng: Generator, n: int) -> data.Columns:
    lo, width = rng.uniform(0, 60, n), rng.uniform(0.5, 6, n)
    onset = lo + width * rng.random(n) + rng.lognormal(1.6, 0.45, n)
    return {"exposure_lo": lo, "exposure_hi": lo + width, "onset_lo": np.floor(onset), "onset_hi": np.floor(onset) + 1}


def truncated_t(rng: Generator, n: int) -> data.Columns:
    y = 2 + rng.standard_t(3, 2 * n)
    return {"y": y[y > 0][:n]}


def sigmoid(x: np.ndarray, bottom: float, top: float, middle: float, slope: float) -> np.ndarray:
    return bottom + (top - bottom) * special.expit(slope * (x - middle))


def curve(rng: Generator, n: int) -> data.Columns:
    x = rng.uniform(0, 10, n)
    return {"y": sigmoid(x, 1, 9, 4, 1.2) + rng.normal(0, 0.5, n), "x": x}


def sites(rng: Generator, n: int) -> data.Columns:
    count = min(n // 10, 2000)
    site, x = np.arange(n) % count, rng.normal(size=n)
    return {"y": rng.poisson(np.exp(rng.normal(1.5, 0.4, count)[site] + 0.3 * x)), "x": x, "site": site}


def sparse(rng: Generator, n: int) -> data.Columns:
    x, _ = data.covariates(rng, n, 200, intercept=0)
    return {"y": sum(0.5 * (-1) ** j * x[f"x{j + 1}"] for j in range(10)) + rng.normal(size=n), **x}


def design(frame: Frame) -> np.ndarray:
    return np.asfortranarray(frame.filter(regex="^x"))


def statsmodels(build: Callable, **options: object) -> Callable[[Frame], Timed]:
    def prepare(frame: Frame) -> Timed:
        y, x = frame.y.to_numpy(), sm.add_constant(design(frame))
        return lambda: (fit := build(y, x).fit(disp=0, maxiter=500, **options), fit.bse)[0].llf

    return prepare


def minuit(log_likelihood: Callable, start: list[float]) -> Callable[[Frame], Timed]:
    def prepare(frame: Frame) -> Timed:
        columns = [frame[name].to_numpy() for name in frame]

        def fit() -> float:
            search = Minuit(lambda theta: -np.nan_to_num(log_likelihood(*theta, *columns), nan=-1e100), start)
            search.errordef = Minuit.LIKELIHOOD
            return -search.migrad().fval

        return fit

    return prepare


def gev(mu: float, log_sigma: float, xi: float, y: np.ndarray) -> float:
    log_t = -np.log1p(xi * (y - mu) / np.exp(log_sigma)) / xi
    return ((1 + xi) * log_t - np.exp(log_t)).sum() - len(y) * log_sigma


def delay(mu: float, log_sigma: float, lo: np.ndarray, hi: np.ndarray, first: np.ndarray, last: np.ndarray) -> float:
    sigma = np.exp(log_sigma)

    def integrated_cdf(t: np.ndarray) -> np.ndarray:
        z = (np.log(np.maximum(t, 1e-300)) - mu) / sigma
        return t * special.ndtr(z) - np.exp(mu + sigma**2 / 2) * special.ndtr(z - sigma)

    mass = integrated_cdf(last - lo) - integrated_cdf(first - lo) - integrated_cdf(last - hi) + integrated_cdf(first - hi)
    return np.log(mass / (hi - lo)).sum()


def student(log_nu: float, mu: float, log_sigma: float, y: np.ndarray) -> float:
    nu, sigma = np.exp(log_nu), np.exp(log_sigma)
    constant = -special.betaln(nu / 2, 0.5) - log_nu / 2 - log_sigma - np.log(special.stdtr(nu, mu / sigma))
    return len(y) * constant - (nu + 1) / 2 * np.log1p(((y - mu) / sigma) ** 2 / nu).sum()


def least_squares(frame: Frame) -> Timed:
    x, y = frame.x.to_numpy(), frame.y.to_numpy()

    def fit() -> float:
        residuals = optimize.curve_fit(sigmoid, x, y, [y.min(), y.max(), x.mean(), 1], full_output=True)[2]["fvec"]
        return -len(y) / 2 * (np.log(2 * np.pi * (residuals @ residuals) / len(y)) + 1)

    return fit


def glum(family: str, columns: Callable[[Frame], object], **options: object) -> Callable[[Frame], Timed]:
    def prepare(frame: Frame) -> Timed:
        x, y = columns(frame), frame.y.to_numpy()
        return lambda: (GeneralizedLinearRegressor(family=family, alpha=0, **options).fit(x, y), np.nan)[1]

    return prepare


def lasso(frame: Frame) -> Timed:
    x, y = design(frame), frame.y.to_numpy()
    return lambda: (Lasso(2 / len(y) ** 0.5, precompute=len(y) > 1000, tol=1e-8).fit(x, y), np.nan)[1]


def job(table: np.ndarray) -> Job:
    start = np.array(data.WORKLOADS["weibull"].start)
    return Job("", "weibull", data.number("weibull"), start, np.ascontiguousarray(table), 2, data.WORK / "build")


def minos(call: Callable[[Minuit], float]) -> Callable[[Frame], Timed]:
    """On run.py's hand-derived kernel, whose last parameter is −ln shape."""

    def prepare(frame: Frame) -> Timed:
        own = job(frame.to_numpy().T)
        cost, columns, last = peer_iminuit.over_blocks(peer_iminuit.weibull, len(frame) > 2048), peer_iminuit.prepare(own), {}

        def evaluate(theta: np.ndarray) -> np.ndarray:
            if last.get("at") != theta.tobytes():
                last.update(at=theta.tobytes(), result=cost(theta, columns))
            return last["result"]

        search = Minuit(lambda theta: evaluate(theta)[-1], own.start, grad=lambda theta: evaluate(theta)[:-1])
        search.errordef = Minuit.LIKELIHOOD
        search.migrad().hesse()
        search.strategy = 0
        return lambda: call(search)

    return prepare


def refits(frame: Frame) -> Timed:
    """Stan, the fastest peer at this size. Drawing the resamples is not counted."""
    rng, table = np.random.default_rng(1), frame.to_numpy().T
    # A generator owns the arrays that its fit reads, so each is kept beside it.
    owners = [peer_stan.variants(job(table[:, rng.integers(len(frame), size=len(frame))])) for _ in range(1000)]
    fits = [(next(owner).fit, owner) for owner in owners]
    return lambda: np.exp([-fit().estimate[-1] for fit, _ in fits]).std(ddof=1)


def upper_shape(search: Minuit) -> float:
    return np.exp(-search.values[-1] - search.minos(5, cl=0.95).merrors[0].lower)


def bernoulli(rng: Generator, eta: np.ndarray) -> np.ndarray:
    return rng.binomial(1, special.expit(eta))


# task: its data, the rows when small and large, and its peer. Without a peer the floor is one fit.
TASKS = {
    "probit": (regression(10, lambda rng, eta: 1 * (rng.normal(size=len(eta)) < eta)), (200, 200_000), "statsmodels", statsmodels(sm.Probit)),
    "beta": (regression(5, lambda rng, eta: rng.beta(20 * special.expit(eta), 20 * special.expit(-eta))), (200, 100_000), "statsmodels", statsmodels(BetaModel)),
    "gev": (lambda rng, n: {"y": stats.genextreme.rvs(-0.1, 4, 0.5, size=n, random_state=rng)}, (200, 200_000), "iminuit", minuit(gev, [4.1, -0.5, 0.05])),
    "zip": (regression(5, lambda rng, eta: rng.poisson(np.exp(1 + eta)) * (rng.random(len(eta)) > 0.3)), (200, 100_000), "statsmodels", statsmodels(sm.ZeroInflatedPoisson)),
    "delay": (delays, (200, 20_000), "iminuit", minuit(delay, [1.5, -0.7])),
    "truncated_t": (truncated_t, (200, 200_000), "iminuit", minuit(student, [1.5, 2, 0])),
    "nonlinear": (curve, (200, 200_000), "scipy", least_squares),
    "levels": (sites, (200, 200_000), "glum", glum("poisson", lambda frame: frame[["x", "site"]].astype({"site": "category"}), drop_first=True)),
    "wide": (regression(200, bernoulli), (2_000, 50_000), "glum", glum("binomial", design)),
    "lasso": (sparse, (500, 50_000), "sklearn", lasso),
    "interval": (data.weibull, (200, 500_000), "MINOS", minos(upper_shape)),
    "contour": (data.weibull, (200, 50_000), "MINOS", minos(lambda search: (search.mncontour(0, 5, cl=0.95, size=48), np.nan)[1])),
    "bootstrap": (data.weibull, (200, 5_000), "Stan", refits),
    "robust": (data.weibull, (200, 500_000), None, None),
    "report": (data.weibull, (200, 500_000), None, None),
    "read_csv": (data.logistic, (200, 500_000), "pyarrow", None),
}


def main() -> None:
    warnings.simplefilter("ignore")
    compile_seconds("stan")
    print("| task | rows | wilks | in fits | peer | its time | ratio | gap in the result |\n" + "|---" * 8 + "|")
    for task in sys.argv[1:] or TASKS:
        draw, sizes, peer, prepare = TASKS[task]
        for rows in sizes:
            frame, path = Frame(draw(np.random.default_rng(rows), rows)), data.WORK / "data" / f"width-{task}-{rows}.csv"
            path.parent.mkdir(exist_ok=True)
            if not path.exists():
                frame.to_csv(path, index=False)
            command = ["cargo", "run", "--quiet", "--release", "--bin", "width", "--", task, path]
            own = json.loads(subprocess.run(command, cwd=Path(__file__).parent, stdout=subprocess.PIPE, check=True).stdout)
            seconds, result = own["seconds"], own.get("result")
            cells = [task, f"{rows:,}", duration(seconds), f"{seconds / own['fit_s']:.3g}" if "fit_s" in own else ""]
            if peer:
                call = prepare(frame) if prepare else lambda: (pyarrow.csv.read_csv(path), np.nan)[1]
                gap, theirs = (result or np.nan) - call(), median_seconds(call, 0.7)
                cells += [peer, duration(theirs), f"{theirs / seconds:.1f}", "" if np.isnan(gap) else f"{gap:.0e}"]
            print("| " + " | ".join(cells + [""] * (8 - len(cells))) + " |", flush=True)


if __name__ == "__main__":
    main()
