//! How 100,000 small fits, one for each group, gain from a second thread.
//!
//! It stands apart from `scale`, whose allocator keeps a count that all threads would wait for.

use rand::{Rng, SeedableRng};
use rand_distr::Exp1;
use rand_xoshiro::Xoshiro256PlusPlus;
use rayon::prelude::*;
use wilks::{Result, model};
use wilks_benches::timing::{duration, median_seconds, on_threads};

fn main() -> Result<()> {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(2);
    let times: Vec<f64> = (0..5_000_000).map(|_| rng.sample::<f64, _>(Exp1).sqrt()).collect();
    let fit_group = |y: &[f64]| {
        model! { data y; param shape > 0, scale > 0; y ~ Weibull(shape, scale); }?
            .fit()?
            .se("shape")
    };
    let fit_all = || times.par_chunks(50).map(fit_group).sum::<Result<f64>>();
    fit_all()?;
    let [serial, parallel] =
        [1, 2].map(|threads| on_threads(threads, || median_seconds(2.0, fit_all)));
    println!(
        "100,000 Weibull fits of 50 rows: {} on 1 thread, {} on 2: {:.2} times",
        duration(serial),
        duration(parallel),
        serial / parallel
    );
    Ok(())
}
