//! Times what follows a fit, in units of a cold fit, on the files that `peers/data.py` writes.
//!
//! Usage: `inference FILE..`, where a file's name begins with its workload's.

use std::error::Error;

use wilks::{Options, Table};
use wilks_benches::timing::{duration, median_seconds};
use wilks_benches::workloads::Workload;

fn main() -> Result<(), Box<dyn Error>> {
    for path in std::env::args().skip(1) {
        let (stem, workload) = Workload::of_file(&path)?;
        let table = Table::read_csv(&path)?;
        let fit_on = |threads| (workload.model)(&table)?.fit_with(&Options::new().threads(threads));
        let (fit, parallel) = (fit_on(1)?, fit_on(0)?);
        let cold = median_seconds(0.3, || fit_on(1));
        println!("{stem}\n  {:32}{:>9}", "cold fit", duration(cold));
        let show = |work: &str, seconds: f64| {
            println!("  {work:32}{:>9}{:9.1} fits", duration(seconds), seconds / cold);
        };

        let names = fit.model().names();
        let intervals = || names.iter().try_for_each(|name| fit.interval(name, 0.95).map(drop));
        intervals()?;
        show("interval, mean of parameters", median_seconds(0.3, intervals) / names.len() as f64);
        fit.robust()?;
        show("robust", median_seconds(0.2, || fit.robust()));
        if fit.n() > 1000.0 {
            continue;
        }
        fit.contour(names[0], names[1])?;
        show("contour at 3 levels", median_seconds(0.3, || fit.contour(names[0], names[1])));
        let failures = fit.bootstrap(1000, 1)?.failures();
        let serial = median_seconds(0.5, || fit.bootstrap(1000, 1));
        show(&format!("1,000 replicates, {failures} failed"), serial);
        let threaded = median_seconds(0.5, || parallel.bootstrap(1000, 1));
        show(&format!("on all threads, {:.2} times", serial / threaded), threaded);
    }
    Ok(())
}
