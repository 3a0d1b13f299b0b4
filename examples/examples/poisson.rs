//! The rate of some counts: by maximum likelihood, and with one more line by MAP.
//!
//! `cargo run --release --example poisson [FILE.csv COLUMN]`

use wilks::{Fit, Result, Table, model};

/// Incubation periods in days, from R's `set.seed(1220); rpois(50, 23)`.
const DAYS: [u8; 50] = [
    36, 22, 25, 23, 21, 16, 19, 23, 23, 21, 21, 36, 33, 19, 25, 27, 26, 27, 21, 25, 30, 23, 23, 31,
    27, 32, 20, 18, 26, 17, 26, 29, 23, 24, 22, 29, 19, 19, 22, 25, 21, 31, 16, 23, 23, 28, 24, 23,
    21, 26,
];

fn fits(table: &Table, column: &str) -> Result<[Fit<'static>; 2]> {
    let model = model! {
        data counts = table.column(column)?;
        param rate > 0;
        counts ~ Poisson(rate);
        rate ~ Gamma(20, 1); // The prior, which `mle` leaves out.
    }?;
    Ok([model.mle()?, model.fit()?])
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let (table, column) = match &arguments[..] {
        [] => (Table::new().with_column("days", DAYS)?, "days"),
        [path, column] => (Table::read_csv(path)?, column.as_str()),
        _ => return Err("give the path of a CSV file and the name of a column, or neither".into()),
    };
    let [mle, map] = fits(&table, column)?;
    for fit in [&mle, &map] {
        println!("{fit}\nrate: {}\n", fit.interval("rate", 0.95)?);
    }
    mle.plot()?.x_label(column).save_svg("poisson.svg")?;
    println!("The plot is in poisson.svg.");
    Ok(())
}

/// The estimates are Σy / n and (Σy + 19) / (n + 1). The limits are from R's `uniroot`.
#[test]
fn the_estimates_have_closed_forms() -> Result<()> {
    let [mle, map] = fits(&Table::new().with_column("days", DAYS)?, "days")?;
    assert!((mle["rate"] - 24.2).abs() < 1e-7);
    assert!((map["rate"] - 1229.0 / 51.0).abs() < 1e-7);
    let interval = mle.interval("rate", 0.95)?;
    assert!((interval.lower - 22.861_939_5).abs() < 1e-5);
    assert!((interval.upper - 25.589_278_1).abs() < 1e-5);
    Ok(())
}
