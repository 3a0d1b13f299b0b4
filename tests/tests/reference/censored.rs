//! Censored and truncated values, inflated zeros, and delays.

use wilks::{Result, model};

use crate::case::Case;

#[test]
#[ignore = "needs ../shared"]
fn salinity_gamma() -> Result<()> {
    let case = Case::read("salinity_gamma")?;
    let model = model! {
        data lo, hi from case.table;
        param shape > 0, rate > 0;
        let d = Gamma(shape, rate);
        lo..hi ~ d;
        report q05 = quantile(d, 0.05);
        report median = quantile(d, 0.5);
    }?;
    case.check(&model).map(drop)
}

#[test]
#[ignore = "needs ../shared"]
fn salinity_lognormal() -> Result<()> {
    let case = Case::read("salinity_lognormal")?;
    let model = model! {
        data lo, hi from case.table;
        param mu, sigma > 0;
        let d = LogNormal(mu, sigma);
        lo..hi ~ d;
        report q05 = quantile(d, 0.05);
        report median = quantile(d, 0.5);
    }?;
    case.check(&model).map(drop)
}

#[test]
#[ignore = "needs ../shared"]
fn covid_incubation_gamma() -> Result<()> {
    let case = Case::read("covid_incubation_gamma")?;
    let model = model! {
        data exposure_lo, exposure_hi, onset_lo, onset_hi from case.table;
        param shape > 0, rate > 0;
        let d = Gamma(shape, rate);
        (onset_lo..onset_hi) - (exposure_lo..exposure_hi) ~ d;
        report median = quantile(d, 0.5);
        report q975 = quantile(d, 0.975);
    }?;
    case.check(&model).map(drop)
}

#[test]
#[ignore = "needs ../shared"]
fn covid_incubation_lognormal() -> Result<()> {
    let case = Case::read("covid_incubation_lognormal")?;
    let model = model! {
        data exposure_lo, exposure_hi, onset_lo, onset_hi from case.table;
        param mu, sigma > 0;
        let d = LogNormal(mu, sigma);
        (onset_lo..onset_hi) - (exposure_lo..exposure_hi) ~ d;
        report median = quantile(d, 0.5);
        report q975 = quantile(d, 0.975);
    }?;
    case.check(&model).map(drop)
}

#[test]
#[ignore = "needs ../shared"]
fn covid_incubation_weibull() -> Result<()> {
    let case = Case::read("covid_incubation_weibull")?;
    let model = model! {
        data exposure_lo, exposure_hi, onset_lo, onset_hi from case.table;
        param shape > 0, scale > 0;
        let d = Weibull(shape, scale);
        (onset_lo..onset_hi) - (exposure_lo..exposure_hi) ~ d;
        report median = quantile(d, 0.5);
        report q975 = quantile(d, 0.975);
    }?;
    case.check(&model).map(drop)
}

#[test]
#[ignore = "needs ../shared"]
fn lung() -> Result<()> {
    let case = Case::read("lung")?;
    let model = model! {
        data time, event, age, sex: factor, ph_ecog from case.table;
        param b0, b_age, b_sex[sex] baseline, b_ph_ecog, shape > 0;
        let d = Weibull(shape, exp(b0 + b_age * age + b_sex[sex] + b_ph_ecog * ph_ecog));
        if event { time ~ d; } else { time.. ~ d; }
    }?;
    case.check(&model).map(drop)
}

#[test]
#[ignore = "needs ../shared"]
fn lung_exponential() -> Result<()> {
    let case = Case::read("lung_exponential")?;
    let model = model! {
        data time, event from case.table;
        param rate > 0;
        if event { time ~ Exponential(rate); } else { time.. ~ Exponential(rate); }
    }?;
    case.check(&model).map(drop)
}

#[test]
#[ignore = "needs ../shared"]
fn tobin() -> Result<()> {
    let case = Case::read("tobin")?;
    let model = model! {
        data durable, age, quant from case.table;
        param b0, b_age, b_quant, sigma > 0;
        let d = Normal(b0 + b_age * age + b_quant * quant, sigma);
        if durable > 0 { durable ~ d; } else { ..durable ~ d; }
    }?;
    case.check(&model).map(drop)
}

#[test]
#[ignore = "needs ../shared"]
fn biochemists_truncated() -> Result<()> {
    let case = Case::read("biochemists_truncated")?;
    let model = model! {
        data art, fem: factor, mar: factor from case.table;
        data x: matrix = case.table.matrix(&["kid5", "phd", "ment"])?;
        param b0, b_fem[fem] baseline, b_mar[mar] baseline, b[x];
        let rate = exp(b0 + b_fem[fem] + b_mar[mar] + dot(x, b));
        art ~ Poisson(rate).truncated(1..);
    }?;
    case.check(&model).map(drop)
}

#[test]
#[ignore = "needs ../shared"]
fn biochemists_zip() -> Result<()> {
    let case = Case::read("biochemists_zip")?;
    let model = model! {
        data art, fem: factor, mar: factor, ment from case.table;
        data x: matrix = case.table.matrix(&["kid5", "phd", "ment"])?;
        param b0, b_fem[fem] baseline, b_mar[mar] baseline, b[x], z0, z_ment;
        let rate = exp(b0 + b_fem[fem] + b_mar[mar] + dot(x, b));
        art ~ Mixture(logistic(z0 + z_ment * ment) => Point(0), _ => Poisson(rate));
    }?;
    case.check(&model).map(drop)
}
