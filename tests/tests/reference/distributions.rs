//! One distribution fitted to a sample.

use wilks::{Result, model};

use crate::case::Case;

#[test]
#[ignore = "needs ../shared"]
fn poisson_incubation() -> Result<()> {
    let case = Case::read("poisson_incubation")?;
    let model = model! {
        data y from case.table;
        param rate > 0;
        y ~ Poisson(rate);
        rate ~ Gamma(20, 1);
    }?;
    case.check(&model).map(drop)
}

#[test]
#[ignore = "needs ../shared"]
fn groundbeef_gamma() -> Result<()> {
    let case = Case::read("groundbeef_gamma")?;
    let model = model! {
        data serving from case.table;
        param shape > 0, rate > 0;
        let d = Gamma(shape, rate);
        serving ~ d;
        report q95 = quantile(d, 0.95);
    }?;
    case.check(&model).map(drop)
}

#[test]
#[ignore = "needs ../shared"]
fn groundbeef_lognormal() -> Result<()> {
    let case = Case::read("groundbeef_lognormal")?;
    let model = model! {
        data serving from case.table;
        param mu, sigma > 0;
        let d = LogNormal(mu, sigma);
        serving ~ d;
        report q95 = quantile(d, 0.95);
    }?;
    case.check(&model).map(drop)
}

#[test]
#[ignore = "needs ../shared"]
fn groundbeef_weibull() -> Result<()> {
    let case = Case::read("groundbeef_weibull")?;
    let model = model! {
        data serving from case.table;
        param shape > 0, scale > 0;
        let d = Weibull(shape, scale);
        serving ~ d;
        report q95 = quantile(d, 0.95);
    }?;
    case.check(&model).map(drop)
}

#[test]
#[ignore = "needs ../shared"]
fn portpirie() -> Result<()> {
    let case = Case::read("portpirie")?;
    let model = model! {
        data sea_level from case.table;
        param mu, sigma > 0, xi;
        let d = Gev(mu, sigma, xi);
        sea_level ~ d;
        report return_level_100 = quantile(d, 0.99);
    }?;
    case.check(&model).map(drop)
}

#[test]
#[ignore = "needs ../shared"]
fn faithful() -> Result<()> {
    let case = Case::read("faithful")?;
    let model = model! {
        data waiting from case.table;
        param w1 in 0..1, mu1, mu2, sigma1 > 0, sigma2 > 0;
        waiting ~ Mixture(w1 => Normal(mu1, sigma1), _ => Normal(mu2, sigma2));
    }?;
    case.check(&model).map(drop)
}
