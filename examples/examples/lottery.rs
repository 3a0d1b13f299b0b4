//! The likeliest cause is not the most probable one: MAP over a discrete parameter.
//!
//! `cargo run --release --example lottery`

use wilks::{Model, Result, model};

const CAUSES: [&str; 3] = ["earned a salary", "ran a business", "won the lottery"];

/// Why someone had this income last year. The figures are invented.
fn explanation(income: f64) -> Result<Model<'static>> {
    model! {
        data income: scalar;
        param cause: int in 0..=2;
        let typical = if cause == 0 { 4e4 } else if cause == 1 { 2e5 } else { 4e6 };
        income ~ LogNormal(ln(typical), 1);
        cause ~ Categorical([_, 0.05, 1e-7]);
    }
}

fn main() -> Result<()> {
    let model = explanation(3e6)?;
    let (mle, map) = (model.mle()?, model.fit()?);
    println!("Someone had an income of 3,000,000.");
    println!("By maximum likelihood they {}.", CAUSES[mle["cause"] as usize]);
    println!("By MAP they {}.\n", CAUSES[map["cause"] as usize]);

    // The profile of an integer has every value, and exp(−deviance / 2) is relative to the best.
    let [likelihood, posterior] = [mle.profile("cause")?, map.profile("cause")?].map(|profile| {
        profile.points.iter().map(|at| (-at.deviance / 2.0).exp()).collect::<Vec<_>>()
    });
    let total: f64 = posterior.iter().sum();
    println!("{:16}  relative likelihood  posterior probability", "");
    for (at, cause) in CAUSES.iter().enumerate() {
        println!("{cause:16}  {:19.5}  {:21.5}", likelihood[at], posterior[at] / total);
    }
    Ok(())
}

#[test]
fn the_prior_overturns_the_likelihood() -> Result<()> {
    let model = explanation(3e6)?;
    let map = model.fit()?;
    assert_eq!((model.mle()?["cause"], map["cause"]), (2.0, 1.0));

    // By enumeration: the log-normal density times the prior.
    let causes = [(4e4, 0.95 - 1e-7), (2e5, 0.05), (4e6, 1e-7)];
    let points = map.profile("cause")?.points;
    assert_eq!(points.len(), causes.len());
    for (point, (typical, prior)) in points.iter().zip(causes) {
        let z = f64::ln(3e6 / typical);
        let density = (-z * z / 2.0).exp() / (3e6 * std::f64::consts::TAU.sqrt());
        assert!((point.log_likelihood - f64::ln(density * prior)).abs() < 1e-9);
    }
    Ok(())
}
