//! The eight workloads of `peers/README.md`, each as a user would write it, with no starting values.

use std::path::Path;

use wilks::{Model, Result, Table, model};

/// How the peers transform a parameter, which is the scale on which results are compared.
#[derive(Clone, Copy)]
pub enum Scale {
    /// As it is.
    Plain,
    /// Its logarithm.
    Log,
    /// Its log-odds.
    Logit,
}

impl Scale {
    /// An estimate and its standard error on this scale.
    pub fn apply(self, estimate: f64, se: f64) -> (f64, f64) {
        match self {
            Self::Plain => (estimate, se),
            Self::Log => (estimate.ln(), se / estimate),
            Self::Logit => ((estimate / (1.0 - estimate)).ln(), se / (estimate * (1.0 - estimate))),
        }
    }
}

/// A model of the columns in one of the peers' files.
pub struct Workload {
    /// How its files' names begin.
    pub name: &'static str,
    /// Binds it to a table.
    pub model: fn(&Table) -> Result<Model<'_>>,
    /// The peers' scale for a parameter.
    pub scale: fn(&str) -> Scale,
}

impl Workload {
    /// A file's name without its extension, and the workload that this begins with.
    pub fn of_file(path: &str) -> Result<(String, &'static Self), String> {
        let stem = Path::new(path).file_stem().unwrap_or_default().to_string_lossy();
        let workload = WORKLOADS.iter().find(|workload| stem.starts_with(workload.name));
        let workload = workload.ok_or_else(|| format!("{path} is not named after a workload"))?;
        Ok((stem.into_owned(), workload))
    }
}

/// Every workload.
pub const WORKLOADS: [Workload; 8] = [
    Workload { name: "gamma", model: gamma, scale: |_| Scale::Log },
    Workload { name: "logistic", model: logistic, scale: |_| Scale::Plain },
    Workload { name: "negbin", model: negbin, scale: by_name },
    Workload { name: "weibull", model: weibull, scale: by_name },
    Workload { name: "mixture", model: mixture, scale: by_name },
    Workload { name: "robust", model: robust, scale: by_name },
    Workload { name: "incubation", model: incubation, scale: |_| Scale::Log },
    Workload { name: "seir", model: seir, scale: |_| Scale::Log },
];

fn by_name(name: &str) -> Scale {
    match name {
        "w" => Scale::Logit,
        "phi" | "shape" | "sigma" | "sigma1" | "sigma2" | "nu" | "b" => Scale::Log,
        _ => Scale::Plain,
    }
}

/// The columns x1, x2, .. of a table.
pub fn covariates(table: &Table) -> Result<wilks::Matrix<'_>> {
    let names: Vec<_> = table.names().iter().filter(|name| name.starts_with('x')).collect();
    table.matrix(&names)
}

fn gamma(table: &Table) -> Result<Model<'_>> {
    model! {
        data y from table;
        param shape > 0, rate > 0;
        y ~ Gamma(shape, rate);
    }
}

/// A logistic regression.
pub fn logistic(table: &Table) -> Result<Model<'_>> {
    model! {
        data y from table;
        data x: matrix = covariates(table)?;
        param b0, beta[x];
        y ~ Bernoulli(logistic(b0 + dot(x, beta)));
    }
}

fn negbin(table: &Table) -> Result<Model<'_>> {
    model! {
        data y from table;
        data x: matrix = covariates(table)?;
        param b0, beta[x], phi > 0;
        y ~ NegativeBinomial(exp(b0 + dot(x, beta)), phi);
    }
}

/// A right-censored Weibull regression.
pub fn weibull(table: &Table) -> Result<Model<'_>> {
    model! {
        data time, event from table;
        data x: matrix = covariates(table)?;
        param b0, beta[x], shape > 0;
        let d = Weibull(shape, exp(b0 + dot(x, beta)));
        if event { time ~ d; } else { time.. ~ d; }
    }
}

fn mixture(table: &Table) -> Result<Model<'_>> {
    model! {
        data y from table;
        param w in 0..1, mu1, mu2, sigma1 > 0, sigma2 > 0;
        y ~ Mixture(w => Normal(mu1, sigma1), _ => Normal(mu2, sigma2));
    }
}

fn robust(table: &Table) -> Result<Model<'_>> {
    model! {
        data y, x from table;
        param a, b > 0, c, sigma > 0, nu > 0;
        y ~ StudentT(nu, a * exp(-b * x) + c, sigma);
    }
}

fn incubation(table: &Table) -> Result<Model<'_>> {
    model! {
        data lo, hi from table;
        param shape > 0, rate > 0;
        lo..hi ~ Gamma(shape, rate);
    }
}

fn seir(table: &Table) -> Result<Model<'_>> {
    model! {
        data cases, day from table;
        param beta > 0, gamma > 0, i0 > 0;
        let n = 1e5;
        ode {
            e(0) = 0;  i(0) = i0;  c(0) = 0;
            de/dt = beta * (n - i0 - e - c) * i / n - e / 5;
            di/dt = e / 5 - gamma * i;
            dc/dt = e / 5;
        }
        cases ~ Poisson(c(day) - c(day - 1));
    }
}
