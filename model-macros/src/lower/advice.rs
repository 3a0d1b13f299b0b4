//! What to suggest for a name that is not known.

/// The known name that `name` is most likely a slip for.
pub fn nearest<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let fold = |text: &str| text.to_lowercase().replace('_', "");
    let name = fold(name);
    let scored = known.into_iter().map(|known| (strsim::osa_distance(&name, &fold(known)), known));
    let length = name.chars().count();
    scored
        .min()
        .filter(|&(slips, _)| slips <= (length / 3).max(usize::from(length > 1)))
        .map(|(_, known)| known)
}

/// What to write for a function of R, Stan, NumPy or SciPy.
pub fn translation(name: &str) -> Option<&'static str> {
    Some(match name.to_lowercase().replace('_', "").as_str() {
        "log" => "`ln(x)`, or `log10(x)`",
        "log1p" => "`ln_1p(x)`",
        "expm1" => "`exp_m1(x)`",
        "lgamma" | "gammaln" => "`ln_gamma(x)`",
        "invlogit" | "plogis" | "expit" | "sigmoid" => "`logistic(x)`",
        "qlogis" => "`logit(p)`",
        "log1pexp" => "`softplus(x)`",
        "logaddexp" => "`log_sum_exp(a, b)`",
        "power" | "square" => "`pow(x, 2)`",
        "pmin" | "fmin" | "minimum" => "`min(a, b)`",
        "pmax" | "fmax" | "maximum" => "`max(a, b)`",
        "fabs" => "`abs(x)`",
        "len" | "length" | "nrow" | "size" => "`count(x)`",
        "std" | "stddev" => "`sd(x)`",
        "var" | "variance" => "`pow(sd(x), 2)`",
        "median" => "`quantile(d, 0.5)`",
        "ifelse" | "where" => "`if c { a } else { b }`",
        "dotproduct" | "matmul" => "`dot(x, beta)`",
        "pnorm" | "phi" => "`cdf(Normal(0, 1), x)`",
        "qnorm" | "probit" => "`quantile(Normal(0, 1), p)`",
        "logpdf" | "lpdf" | "logpmf" | "lpmf" | "lnpmf" => "`ln_pdf(d, x)`",
        "ppf" => "`quantile(d, p)`",
        "truncate" => "`d.truncated(lo..hi)`",
        "bernoullilogit" => "`Bernoulli(logistic(eta))`",
        "binomiallogit" => "`Binomial(n, logistic(eta))`",
        "poissonlog" => "`Poisson(exp(eta))`",
        "halfnormal" => "`Normal(0, sigma).truncated(0..)`",
        "halfcauchy" => "`Cauchy(0, scale).truncated(0..)`",
        "zeroinflatedpoisson" => "`Mixture(p => Point(0), _ => Poisson(rate))`",
        _ => return None,
    })
}

/// The family that R, Stan or SciPy calls by this name.
pub fn foreign_family(name: &str) -> Option<&'static str> {
    let name = name.trim_end_matches("_lpdf").trim_end_matches("_lpmf").to_lowercase();
    Some(match name.replace('_', "").as_str() {
        "dnorm" | "norm" | "gaussian" | "n" => "Normal",
        "dlnorm" | "lognorm" => "LogNormal",
        "dt" | "t" | "student" => "StudentT",
        "dexp" | "expon" => "Exponential",
        "dunif" => "Uniform",
        "dlogis" => "Logistic",
        "dpois" => "Poisson",
        "dbern" => "Bernoulli",
        "dbinom" | "binom" => "Binomial",
        "dnbinom" | "nbinom" | "negbin" | "negbinomial" | "negbinomial2" => "NegativeBinomial",
        "dgeom" | "geom" => "Geometric",
        "invgamma" => "InverseGamma",
        "doubleexponential" => "Laplace",
        _ => return None,
    })
}
