//! A spatial autoregression, crime = ρ W crime + Xβ + noise, whose likelihood has a Jacobian.
//!
//! `cargo run --release --example spatial [FILE.csv]`
//!
//! W averages over each district's neighbours. The file needs the columns `crime`, `inc` (income),
//! `hoval` (house value), `w_crime` (W crime) and `eigenvalue` (those of W, in any order). Without
//! one, districts on a lattice are simulated with ρ = 0.5.

use nalgebra::{DMatrix, DVector};
use rand::{Rng, SeedableRng};
use rand_distr::StandardNormal;
use rand_xoshiro::Xoshiro256PlusPlus;
use wilks::{Fit, Result, Table, model};

fn autoregression(districts: &Table) -> Result<Fit<'static>> {
    model! {
        data crime, inc, hoval, w_crime, eigenvalue from districts;
        param rho in 1 / min(eigenvalue)..1, intercept, b_inc, b_hoval, sigma > 0;
        crime ~ Normal(rho * w_crime + intercept + b_inc * inc + b_hoval * hoval, sigma);
        loglik += ln(1 - rho * eigenvalue); // The sum is ln det(I − ρW).
    }?
    .fit()
}

/// W for a square lattice, where neighbours share a side.
fn lattice(side: usize) -> DMatrix<f64> {
    let touch =
        |i: usize, j: usize| (i / side).abs_diff(j / side) + (i % side).abs_diff(j % side) == 1;
    let mut weights = DMatrix::from_fn(side * side, side * side, |i, j| f64::from(touch(i, j)));
    weights.row_iter_mut().for_each(|mut row| row /= row.sum());
    weights
}

fn simulate(weights: &DMatrix<f64>) -> Result<Table> {
    let (n, mut random) = (weights.nrows(), Xoshiro256PlusPlus::seed_from_u64(1));
    let mut normal = |mean: f64, sd: f64| {
        DVector::from_fn(n, |_, _| mean + sd * random.sample::<f64, _>(StandardNormal))
    };
    let (inc, hoval) = (normal(15.0, 4.0), normal(40.0, 10.0));
    let direct = normal(45.0, 5.0) - &inc - &hoval / 4.0;
    let crime = (DMatrix::identity(n, n) - weights / 2.0).lu().solve(&direct).expect("|ρ| < 1");
    // W is similar to the symmetric matrix of √(wᵢⱼ wⱼᵢ).
    let eigenvalues =
        weights.component_mul(&weights.transpose()).map(f64::sqrt).symmetric_eigenvalues();
    Table::new()
        .with_column("w_crime", weights * &crime)?
        .with_column("crime", crime)?
        .with_column("inc", inc)?
        .with_column("hoval", hoval)?
        .with_column("eigenvalue", eigenvalues)
}

fn main() -> Result<()> {
    let districts = match std::env::args_os().nth(1) {
        Some(path) => Table::read_csv(path)?,
        None => simulate(&lattice(12))?,
    };
    let fit = autoregression(&districts)?;
    println!("{fit}\n\nrho: {}", fit.interval("rho", 0.95)?);
    println!("{}", fit.lr_test(&[("rho", 0.0)])?);
    Ok(())
}

/// At the optimum the log-likelihood is ln det(I − ρW) − (n / 2)(ln 2πσ² + 1). With ln πσ², a
/// common slip, it would be (n / 2) ln 2 too high.
#[test]
fn the_eigenvalues_give_the_determinant() -> Result<()> {
    let weights = lattice(8);
    let fit = autoregression(&simulate(&weights)?)?;
    let determinant = (DMatrix::identity(64, 64) - weights * fit["rho"]).determinant();
    let normal = -32.0 * ((std::f64::consts::TAU * fit["sigma"].powi(2)).ln() + 1.0);
    assert!((fit.log_likelihood() - determinant.ln() - normal).abs() < 1e-6);
    assert!(fit.interval("rho", 0.99)?.contains(0.5));
    Ok(())
}

/// Anselin's (1988) data on Columbus, Ohio, as fitted by R's `spatialreg::lagsarlm`.
#[test]
#[ignore = "needs ../shared"]
fn columbus_matches_spatialreg() -> Result<()> {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../shared/reference/data/columbus.csv");
    let fit = autoregression(&Table::read_csv(path)?)?;
    assert!((fit.log_likelihood() + 183.168_280_036).abs() < 1e-6);
    assert!((fit["rho"] - 0.403_889_7).abs() < 1e-6);
    Ok(())
}
