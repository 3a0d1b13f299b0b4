//! How time and memory grow with rows and threads, on data simulated here.

use rand::{Rng, SeedableRng};
use rand_distr::{Distribution, Exp1, Gamma, Poisson, StandardNormal};
use rand_xoshiro::Xoshiro256PlusPlus;
use wilks::{Result, Table};
use wilks_benches::timing::{duration, median_seconds, on_threads};
use wilks_benches::workloads::WORKLOADS;

#[global_allocator]
static HEAP: peak_alloc::PeakAlloc = peak_alloc::PeakAlloc;

/// A table like the peers' for one of the three regressions, or for the mixture.
fn simulate(workload: &str, rows: usize) -> Result<Table> {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
    let count = match workload {
        "logistic" => 19,
        "negbin" => 9,
        "weibull" => 4,
        _ => 0,
    };
    let (mut table, mut eta) = (Table::new(), vec![0.5; rows]);
    for at in 0..count {
        let x: Vec<f64> = (0..rows).map(|_| rng.sample(StandardNormal)).collect();
        eta.iter_mut().zip(&x).for_each(|(eta, x)| *eta += 0.3 * (-0.9f64).powi(at) * x);
        table = table.with_column(&format!("x{}", at + 1), x)?;
    }
    let mut draw = |draw: &dyn Fn(f64, &mut Xoshiro256PlusPlus) -> f64| -> Vec<f64> {
        eta.iter().map(|&eta| draw(eta, &mut rng)).collect()
    };
    match workload {
        "logistic" => table
            .with_column("y", draw(&|eta, rng| rng.random_bool(1.0 / (1.0 + (-eta).exp())).into())),
        "negbin" => table.with_column(
            "y",
            draw(&|eta, rng| {
                let rate = Gamma::new(2.0, eta.exp() / 2.0).map_or(0.0, |gamma| gamma.sample(rng));
                Poisson::new(rate).map_or(0.0, |poisson| poisson.sample(rng))
            }),
        ),
        "weibull" => {
            let time =
                draw(&|eta, rng| (eta.exp() * rng.sample::<f64, _>(Exp1).powf(1.0 / 1.5)).min(3.0));
            let event: Vec<f64> = time.iter().map(|&time| f64::from(time < 3.0)).collect();
            table.with_column("time", time)?.with_column("event", event)
        }
        _ => table.with_column(
            "y",
            draw(&|_, rng| {
                let (mu, sigma) = if rng.random_bool(0.35) { (-2.0, 0.7) } else { (1.5, 1.3) };
                mu + sigma * rng.sample::<f64, _>(StandardNormal)
            }),
        ),
    }
}

fn main() -> Result<()> {
    println!(
        "| workload | 1e6 rows | 1e7 rows | growth | 2 threads over 1 | memory over data |\n|---|---|---|---|---|---|"
    );
    for workload in WORKLOADS
        .iter()
        .filter(|own| ["logistic", "negbin", "weibull", "mixture"].contains(&own.name))
    {
        let time = |table: &Table, threads| {
            on_threads(threads, || median_seconds(1.5, || (workload.model)(table)?.fit().map(drop)))
        };
        let table = simulate(workload.name, 1_000_000)?;
        let (small, serial) = (time(&table, 2), time(&table, 1));
        let table = simulate(workload.name, 10_000_000)?;
        let before = HEAP.current_usage();
        HEAP.reset_peak_usage();
        (workload.model)(&table)?.fit()?;
        let memory =
            (HEAP.peak_usage() - before) as f64 / (8 * table.len() * table.names().len()) as f64;
        let large = time(&table, 2);
        let (growth, gain) = (large / small, serial / small);
        println!(
            "| {} | {} | {} | {growth:.1} | {gain:.2} | {memory:.2} |",
            workload.name,
            duration(small),
            duration(large)
        );
    }

    Ok(())
}
