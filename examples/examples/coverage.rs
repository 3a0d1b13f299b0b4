//! Large-sample theory by simulation, for the 95th percentile of a Gamma distribution.
//!
//! `cargo run --release --example coverage`
//!
//! As n grows the bias vanishes, the error shrinks as 1 / √n, and both kinds of interval come to
//! cover 95% of the time. Profile intervals get there much sooner than Wald's.

use rand::{Rng, SeedableRng};
use rand_distr::Gamma;
use rand_xoshiro::Xoshiro256PlusPlus;
use rayon::prelude::*;
use wilks::{Result, model};

/// The 95th percentile of Gamma(2, 1): the root of (1 + x) exp(−x) = 0.05.
const TRUTH: f64 = 4.743_864_518_390_577;

const REPLICATES: u64 = 2000;

/// One sample's error, its square, and 1 or 0 for whether each interval covers the truth.
fn replicate(n: usize, seed: u64) -> Result<[f64; 4]> {
    let gamma = Gamma::new(2.0, 1.0).expect("the shape and scale are positive");
    let y: Vec<f64> = Xoshiro256PlusPlus::seed_from_u64(seed).sample_iter(gamma).take(n).collect();
    let fit = model! {
        data y;
        param shape > 0, rate > 0;
        y ~ Gamma(shape, rate);
        report p95 = quantile(Gamma(shape, rate), 0.95);
    }?
    .fit()?;
    let error = fit["p95"] - TRUTH;
    let wald = fit.wald_interval("p95", 0.95)?.contains(TRUTH);
    let profile = fit.interval("p95", 0.95)?.contains(TRUTH);
    Ok([error, error * error, wald.into(), profile.into()])
}

/// The means of those over many samples.
fn study(n: usize) -> Result<[f64; 4]> {
    let seeds = (0..REPLICATES).into_par_iter();
    let outcomes = seeds.map(|seed| replicate(n, seed)).collect::<Result<Vec<_>>>()?;
    Ok([0, 1, 2, 3].map(|at| outcomes.iter().map(|own| own[at]).sum::<f64>() / REPLICATES as f64))
}

fn main() -> Result<()> {
    println!("{REPLICATES} samples of each size, so coverage is good to about 1 point.\n");
    println!("    n     bias    RMSE  √n RMSE    Wald  profile");
    for n in [10, 20, 50, 200, 1000] {
        let [bias, square, wald, profile] = study(n)?;
        let (error, scaled) = (square.sqrt(), (square * n as f64).sqrt());
        let (wald, profile) = (100.0 * wald, 100.0 * profile);
        println!("{n:5}  {bias:7.3}  {error:6.3}  {scaled:7.2}  {wald:5.1}%  {profile:6.1}%");
    }
    Ok(())
}

/// The margin is three binomial standard errors.
#[test]
fn both_intervals_cover_in_large_samples() -> Result<()> {
    let [_, large, wald, profile] = study(500)?;
    assert!((wald - 0.95).abs() < 0.015 && (profile - 0.95).abs() < 0.015, "{wald} {profile}");
    let [_, small, wald, profile] = study(10)?;
    assert!(large < small / 25.0 && wald < profile);
    Ok(())
}
