//! Plots, read back from their SVG. Expected curves are closed forms.

mod extremes;
mod fits;
mod picture;
mod results;

use rand::{Rng, SeedableRng};
use rand_distr::Distribution;
use rand_xoshiro::Xoshiro256PlusPlus;

fn draws(of: impl Distribution<f64>, count: usize, seed: u64) -> Vec<f64> {
    Xoshiro256PlusPlus::seed_from_u64(seed).sample_iter(of).take(count).collect()
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}
