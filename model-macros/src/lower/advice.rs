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
        "factorial" => "`exp(ln_gamma(n + 1))`",
        "lfactorial" | "lnfactorial" => "`ln_gamma(n + 1)`",
        "choose" | "lchoose" | "lnchoose" | "comb" => {
            "its log, `ln_gamma(n + 1) - ln_gamma(k + 1) - ln_gamma(n - k + 1)`"
        }
        "lbeta" | "lnbeta" | "betaln" => "`ln_gamma(a) + ln_gamma(b) - ln_gamma(a + b)`",
        "erfc" => "`2 * sf(Normal(0, 1), sqrt(2) * x)`",
        "exp2" => "`pow(2, x)`",
        "cbrt" => "`pow(x, 1 / 3)`",
        "sign" | "signum" => "`(x > 0) - (x < 0)`",
        "round" => "`floor(x + 0.5)`",
        "arcsin" => "`asin(x)`",
        "arccos" => "`acos(x)`",
        "arctan" => "`atan(x)`",
        "lag" | "diff" | "cumsum" => "it in Rust, as in `data before = &y[..n - 1];`",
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
        "shift" => "`d.shifted(by)`",
        "truncate" => "`d.truncated(lo..hi)`",
        "bernoullilogit" => "`Bernoulli(logistic(eta))`",
        "binomiallogit" => "`Binomial(n, logistic(eta))`",
        "poissonlog" => "`Poisson(exp(eta))`",
        "chisquared" | "chisquare" | "chisq" | "dchisq" | "chi2" => "`Gamma(df / 2, 0.5)`",
        "rayleigh" => "`Weibull(2, sqrt(2) * sigma)`",
        "pareto" => "`GeneralizedPareto(least / alpha, 1 / alpha).shifted(least)`",
        "multinomial" => "`kind ~ Categorical([p0, p1, _]) weight count`",
        "orderedlogistic" | "ordinal" => {
            "`Categorical([logistic(c1 - eta), logistic(c2 - eta) - logistic(c1 - eta), _])`"
        }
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
