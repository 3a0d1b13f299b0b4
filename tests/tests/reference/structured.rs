//! Differential equations, a change point and a spatial lag.

use wilks::{Result, model};

use crate::case::{Case, assert_digits, assert_near, number};

#[test]
#[ignore = "needs ../shared"]
fn boarding_school() -> Result<()> {
    let case = Case::read("boarding_school")?;
    let model = model! {
        data day, in_bed from case.table;
        param beta > 0, sigma > 0, gamma > 0;
        ode {
            s(0) = 762;  e(0) = 0;  i(0) = 1;
            ds/dt = -beta * s * i / 763;
            de/dt = beta * s * i / 763 - sigma * e;
            di/dt = sigma * e - gamma * i;
        }
        in_bed ~ Poisson(i(day));
        report r0 = beta / gamma;
        report fitted = i(day);
    }?;
    let fit = case.check(&model)?;
    for (day, found) in fit.column("fitted")?.values.into_iter().enumerate() {
        assert_digits("a fitted count", found, &case.expected["fitted"][day]);
    }
    Ok(())
}

#[test]
#[ignore = "needs ../shared"]
fn coal() -> Result<()> {
    let case = Case::read("coal")?;
    let model = model! {
        data year, disasters from case.table;
        param rate1 > 0, rate2 > 0, tau: int in 1851..=1961;
        disasters ~ Poisson(if year <= tau { rate1 } else { rate2 });
    }?;
    let fit = case.check(&model)?;
    let profile = fit.profile("tau")?;
    assert_eq!(profile.points.len(), 111);
    for point in &profile.points {
        let year = point.value.to_string();
        assert_near(&year, point.log_likelihood, &case.expected["loglik_by_tau"][&year], 1e-6);
    }
    let within = profile.points.iter().filter(|point| point.deviance <= profile.cutoff);
    let expected = case.expected["tau_within_drop"].as_array().unwrap();
    assert!(within.map(|point| point.value).eq(expected.iter().map(number)));
    Ok(())
}

#[test]
#[ignore = "needs ../shared"]
fn columbus() -> Result<()> {
    let case = Case::read("columbus")?;
    let model = model! {
        data crime, inc, hoval, w_crime, eigenvalue from case.table;
        param b0, b_inc, b_hoval, rho in 1 / min(eigenvalue)..1, sigma > 0;
        crime ~ Normal(rho * w_crime + b0 + b_inc * inc + b_hoval * hoval, sigma);
        loglik += ln(1 - rho * eigenvalue);
    }?;
    let fit = case.check(&model)?;
    let test = fit.lr_test(&[("rho", 0.0)])?;
    assert_digits("the test of no lag", test.statistic, &case.expected["lr_rho_zero"]);
    Ok(())
}
