//! Median times, by the method that the peers' harness uses.

use std::hint::black_box;
use std::time::Instant;

/// The median seconds of one call, sampled for `budget` seconds and at least three times.
pub fn median_seconds<T>(budget: f64, mut call: impl FnMut() -> T) -> f64 {
    let (mut samples, mut batch, mut spent) = (Vec::new(), 1, 0.0);
    while spent < budget || samples.len() < 3 {
        let begin = Instant::now();
        (0..batch).for_each(|_| drop(black_box(call())));
        let elapsed = begin.elapsed().as_secs_f64();
        spent += elapsed;
        if elapsed < 1e-3 && samples.is_empty() {
            batch *= 2;
        } else {
            samples.push(elapsed / f64::from(batch));
        }
    }
    samples.sort_by(f64::total_cmp);
    samples[samples.len() / 2]
}

/// Seconds to three digits, in the unit that suits them.
pub fn duration(seconds: f64) -> String {
    let (value, unit) = match seconds {
        ..9.995e-4 => (seconds * 1e6, "µs"),
        ..0.9995 => (seconds * 1e3, "ms"),
        _ => (seconds, "s"),
    };
    let decimals = (2.0 - value.log10().floor()).clamp(0.0, 3.0) as usize;
    format!("{value:.decimals$} {unit}")
}

/// Runs `work` in a pool of this many threads.
pub fn on_threads<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().expect("a pool").install(work)
}
