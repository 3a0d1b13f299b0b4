//! Times `objective()` and a whole default `fit()` on the files that `peers/data.py` writes.
//!
//! Usage: `workloads [--json] FILE..`, where a file's name begins with its workload's.

use std::error::Error;

use wilks::Table;
use wilks_benches::timing::{duration, median_seconds};
use wilks_benches::workloads::Workload;

fn main() -> Result<(), Box<dyn Error>> {
    let (flags, paths): (Vec<_>, Vec<_>) =
        std::env::args().skip(1).partition(|word| word == "--json");
    if paths.is_empty() {
        return Err("give the CSV files that benches/peers/data.py writes".into());
    }
    for path in paths {
        let (stem, workload) = Workload::of_file(&path)?;
        let table = Table::read_csv(&path)?;

        // From data in memory, through binding, starts and the verdict, to standard errors.
        let whole_fit = || {
            let fit = (workload.model)(&table)?.fit()?;
            fit.covariance().map(|covariance| (fit, covariance))
        };
        let (fit, covariance) = whole_fit()?;
        let fit_s = median_seconds(0.7, whole_fit);

        // Two points in turn, so that no cache can answer.
        let model = (workload.model)(&table)?;
        let (here, mut objective) = (fit.theta(), model.objective());
        let nearby: Vec<f64> = here.iter().map(|value| value + 1e-4).collect();
        let mut gradient = vec![0.0; here.len()];
        let both = || objective(here, &mut gradient) + objective(&nearby, &mut gradient);
        let grad_s = median_seconds(0.3, both) / 2.0;

        if flags.is_empty() {
            let (fit_s, grad_s, log_likelihood) =
                (duration(fit_s), duration(grad_s), fit.log_likelihood());
            println!(
                "{stem:18} fit {fit_s:>9}   gradient {grad_s:>9}   log-likelihood {log_likelihood:.6}"
            );
        } else {
            let scaled =
                |(at, name)| (workload.scale)(name).apply(here[at], covariance[(at, at)].sqrt());
            let (estimate, se): (Vec<_>, Vec<_>) =
                model.names().into_iter().enumerate().map(scaled).unzip();
            let line = serde_json::json!({
                "variant": "default", "fit_s": fit_s, "grad_s": grad_s, "compile_s": 0, "peak_rss_mb": null,
                "loglik": fit.log_likelihood(), "estimate": estimate, "se": se,
            });
            println!("{line}");
        }
    }
    Ok(())
}
