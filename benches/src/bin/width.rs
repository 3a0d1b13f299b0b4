//! Times models and inference beyond the eight workloads, on the files that `peers/width.py` writes.
//!
//! Usage: `width TASK FILE`. It prints a line of JSON.

use std::error::Error;

use wilks::{Fit, Model, Result, Table, model};
use wilks_benches::timing::median_seconds;
use wilks_benches::workloads::{covariates, weibull};

fn model<'a>(task: &str, table: &'a Table) -> Result<Model<'a>> {
    match task {
        "probit" => model! {
            data y from table;
            data x: matrix = covariates(table)?;
            param b0, beta[x];
            y ~ Bernoulli(cdf(Normal(0, 1), b0 + dot(x, beta)));
        },
        "beta" => model! {
            data y from table;
            data x: matrix = covariates(table)?;
            param b0, beta[x], phi > 0;
            let mu = logistic(b0 + dot(x, beta));
            y ~ Beta(mu * phi, (1 - mu) * phi);
        },
        "gev" => model! {
            data y from table;
            param mu, sigma > 0, xi;
            y ~ Gev(mu, sigma, xi);
        },
        "zip" => model! {
            data y from table;
            data x: matrix = covariates(table)?;
            param p in 0..1, b0, beta[x];
            y ~ Mixture(p => Point(0), _ => Poisson(exp(b0 + dot(x, beta))));
        },
        "delay" => model! {
            data exposure_lo, exposure_hi, onset_lo, onset_hi from table;
            param mu, sigma > 0;
            (onset_lo..onset_hi) - (exposure_lo..exposure_hi) ~ LogNormal(mu, sigma);
        },
        "truncated_t" => model! {
            data y from table;
            param nu > 0, mu, sigma > 0;
            y ~ StudentT(nu, mu, sigma).truncated(0..);
        },
        "nonlinear" => model! {
            data y, x from table;
            param bottom, top, middle, slope, sigma > 0;
            y ~ Normal(bottom + (top - bottom) * logistic(slope * (x - middle)), sigma);
        },
        "levels" => model! {
            data y, x, site: factor from table;
            param b, u[site];
            y ~ Poisson(exp(u[site] + b * x));
        },
        "wide" => wilks_benches::workloads::logistic(table),
        "lasso" => model! {
            data y from table;
            data x: matrix = covariates(table)?;
            param b0, beta[x];
            y ~ Normal(b0 + dot(x, beta), 1);
            beta ~ Laplace(0, 0.5 / sqrt(count(y)));
        },
        "report" => model! {
            data time, event from table;
            data x: matrix = covariates(table)?;
            param b0, beta[x], shape > 0;
            let d = Weibull(shape, exp(b0 + dot(x, beta)));
            if event { time ~ d; } else { time.. ~ d; }
            report median = quantile(d, 0.5);
        },
        _ => weibull(table),
    }
}

/// A call on a fit, reduced to one number that a peer can confirm.
fn inference(task: &str, fit: &Fit) -> Option<Result<f64>> {
    Some(match task {
        "interval" => fit.interval("shape", 0.95).map(|interval| interval.upper),
        "contour" => fit.contour_at("b0", "shape", &[0.95]).map(|_| f64::NAN),
        "bootstrap" => fit.bootstrap(1000, 1).and_then(|refits| refits.se("shape")),
        "robust" => fit.robust().and_then(|robust| robust.se("shape")),
        "report" => fit.column("median").map(|median| median.se[0]),
        _ => return None,
    })
}

fn main() -> Result<(), Box<dyn Error>> {
    let [_, task, path] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err("give a task and its CSV file".into());
    };
    let table = Table::read_csv(path)?;
    if task == "read_csv" {
        let seconds = median_seconds(0.7, || Table::read_csv(path));
        println!("{}", serde_json::json!({ "seconds": seconds }));
        return Ok(());
    }
    let whole_fit =
        || model(task, &table)?.fit().inspect(|fit| drop(fit.se(fit.model().names()[0])));
    let fit = whole_fit()?;
    let fit_s = median_seconds(0.7, whole_fit);
    let (seconds, result) = match inference(task, &fit) {
        Some(result) => (median_seconds(0.7, || inference(task, &fit)), result?),
        None => (fit_s, fit.log_likelihood()),
    };
    println!("{}", serde_json::json!({ "seconds": seconds, "fit_s": fit_s, "result": result }));
    Ok(())
}
