//! Log tails and their derivatives, against mpmath's in `special.csv`.

use wilks::{Model, Result, Table, model};

use crate::corpus;

/// The model whose log-likelihood is a tail of `family` at `x`, as a censored observation.
fn tail(family: &str, upper: bool, x: f64, rows: usize) -> Result<Model<'static>> {
    macro_rules! censored {
        ($distribution:ident($($parameter:ident),+), $($below:tt)+) => {
            model! {
                data x = vec![x; rows];
                data upper = vec![upper; rows];
                data step: scalar = f64::from(matches!(family, "poisson" | "negative_binomial"));
                param $($parameter),+;
                let d = $distribution($($parameter),+);
                if upper { x + step.. ~ d; } else { $($below)+ ~ d; }
            }
        };
    }
    match family {
        "normal" => censored!(Normal(mu, sigma), ..x),
        "gamma" => censored!(Gamma(shape, rate), ..x),
        "student_t" => censored!(StudentT(nu, mu, sigma), ..x),
        "beta" => censored!(Beta(a, b), ..x),
        "poisson" => censored!(Poisson(rate), ..=x),
        "negative_binomial" => censored!(NegativeBinomial(centre, phi), ..=x),
        _ => panic!("no family {family}"),
    }
}

#[test]
#[ignore = "needs ../shared"]
fn log_tails() -> Result<()> {
    let text = std::fs::read_to_string(corpus("special.csv")).unwrap();
    let (table, mut misses) = (Table::from_csv(&text)?, Vec::new());
    assert_eq!(table.len(), 488);
    for (row, line) in text.lines().skip(1).enumerate() {
        let cell = |name: &str| table.column(name).unwrap().values()[row];
        let (family, side) = line.split(',').next().unwrap().rsplit_once('_').unwrap();
        // Powers of two, so that dividing by them is exact: one row, and enough for any lane.
        for rows in [1, 16] {
            let model = tail(family, side == "logsf", cell("x"), rows)?;
            let theta: Vec<f64> =
                (1..=model.names().len()).map(|i| cell(&format!("p{i}"))).collect();
            let mut compare = |name: &str, found: f64, floor: f64, tolerance: f64| {
                let (found, expected) = (-found / rows as f64, cell(name));
                let is_close = (found - expected).abs() <= tolerance * expected.abs().max(floor);
                if !is_close {
                    let at = format!("{family} {side} at {:e}, {theta:?}", cell("x"));
                    misses.push(format!("{at}: {name} is {found:e}, not {expected:e}"));
                }
            };
            let (mut gradient, hessian) = (vec![0.0; theta.len()], model.hessian(&theta));
            compare("value", model.objective()(&theta, &mut gradient), 0.0, 1e-10);
            for i in 1..=theta.len() {
                compare(&format!("d{i}"), gradient[i - 1], 0.0, 1e-7);
                for j in i..=theta.len() {
                    let floor = (cell(&format!("d{i}")) * cell(&format!("d{j}"))).abs();
                    let found = hessian.as_ref().map_or(f64::NAN, |all| all[(i - 1, j - 1)]);
                    compare(&format!("d{i}{j}"), found, floor, 1e-7);
                }
            }
        }
    }
    assert!(misses.is_empty(), "{}", misses.join("\n"));
    Ok(())
}
