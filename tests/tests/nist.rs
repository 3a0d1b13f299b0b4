//! NIST's nonlinear regressions, from both starts, and harder problems of the same kinds.

use std::f64::consts::PI;

use serde_json::Value;
use wilks::{Model, Result, Table, model};
use wilks_tests::checks::assert_relative;

/// A regression of `y` on `x` with these parameters and this mean.
macro_rules! curve {
    ($($parameter:ident),+ => $($mean:tt)+) => {
        |x: Vec<f64>, y: Vec<f64>| -> Result<Model<'static>> {
            model! {
                data x = x, y = y;
                param $($parameter,)+ sigma > 0;
                y ~ Normal($($mean)+, sigma);
            }
        }
    };
}

type Curve = fn(Vec<f64>, Vec<f64>) -> Result<Model<'static>>;

const SATURATION: Curve = curve!(b1, b2 => b1 * (1 - exp(-b2 * x)));
const CHWIRUT: Curve = curve!(b1, b2, b3 => exp(-b1 * x) / (b2 + b3 * x));
const PEAK: Curve = curve!(b1, b2, b3 => b1 / b2 * exp(-0.5 * pow((x - b3) / b2, 2)));
const PEAKS: Curve = curve!(b1, b2, b3, b4, b5, b6, b7, b8 =>
    b1 * exp(-b2 * x) + b3 * exp(-pow((x - b4) / b5, 2)) + b6 * exp(-pow((x - b7) / b8, 2)));
const RATIONAL: Curve = curve!(b1, b2, b3, b4, b5, b6, b7 =>
    (b1 + b2 * x + b3 * x * x + b4 * pow(x, 3)) / (1 + b5 * x + b6 * x * x + b7 * pow(x, 3)));
const DECAYS: Curve = curve!(b1, b2, b3, b4, b5, b6 =>
    b1 * exp(-b2 * x) + b3 * exp(-b4 * x) + b5 * exp(-b6 * x));
const MEYER: Curve = curve!(b1, b2, b3 => b1 * exp(b2 / (x + b3)));
const GROWTH: Curve = curve!(b1, b2, b3 => b1 / (1 + exp(b2 - b3 * x)));
const CYCLES: Curve = curve!(b1, b2, b3, b4, b5, b6, b7, b8, b9 =>
    b1 + b2 * cos(2 * PI * x / 12) + b3 * sin(2 * PI * x / 12)
        + b5 * cos(2 * PI * x / b4) + b6 * sin(2 * PI * x / b4)
        + b8 * cos(2 * PI * x / b7) + b9 * sin(2 * PI * x / b7));

const PROBLEMS: [(&str, Curve); 17] = [
    ("boxbod", SATURATION),
    ("chwirut1", CHWIRUT),
    ("chwirut2", CHWIRUT),
    ("eckerle4", PEAK),
    ("enso", CYCLES),
    ("gauss1", PEAKS),
    ("gauss2", PEAKS),
    ("hahn1", RATIONAL),
    ("lanczos1", DECAYS),
    ("lanczos2", DECAYS),
    ("mgh10", MEYER),
    ("misra1a", SATURATION),
    ("misra1b", curve!(b1, b2 => b1 * (1 - pow(1 + b2 * x / 2, -2)))),
    ("misra1c", curve!(b1, b2 => b1 * (1 - pow(1 + 2 * b2 * x, -0.5)))),
    ("misra1d", curve!(b1, b2 => b1 * b2 * x / (1 + b2 * x))),
    ("rat42", GROWTH),
    ("thurber", RATIONAL),
];

fn started<'a>(model: &Model<'a>, starts: &[f64]) -> Model<'a> {
    let start = |model: Model<'a>, (i, &value)| model.start(&format!("b{}", i + 1), value).unwrap();
    starts.iter().enumerate().fold(model.clone(), start)
}

/// What is wrong with the fit from these starts, if its coefficients are not right to 6 digits.
fn fault(model: &Model, starts: &[f64], expected: &[f64]) -> Option<String> {
    match started(model, starts).fit() {
        Ok(fit) => {
            let is_right = |(found, right): (&f64, &f64)| (found / right - 1.0).abs() < 1e-6;
            let found = fit.theta();
            (!found.iter().zip(expected).all(is_right))
                .then(|| format!("{found:?}, not {expected:?}"))
        }
        Err(error) => Some(error.to_string()),
    }
}

#[test]
#[ignore = "needs ../shared"]
fn certified_values_from_both_starts() -> Result<()> {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../../shared/reference/nist");
    let read = |name: &str| Table::read_csv(format!("{folder}/{name}.csv"));
    let nelson = read("nelson")?;
    let nelson = model! {
        data y, x1, x2 from nelson;
        param b1, b2, b3, sigma > 0;
        ln(y) ~ Normal(b1 - b2 * x1 * exp(-b3 * x2), sigma);
    }?;
    let mut models = vec![("nelson", nelson)];
    for (name, curve) in PROBLEMS {
        let table = read(name)?;
        models.push((
            name,
            curve(table.column("x")?.values().to_vec(), table.column("y")?.values().to_vec())?,
        ));
    }
    let mut faults = Vec::new();
    for (name, model) in models {
        let text = std::fs::read_to_string(format!("{folder}/{name}.json")).unwrap();
        let case: Value = serde_json::from_str(&text).unwrap();
        let numbers = |key: &str| -> Vec<f64> {
            (1..).map_while(|i| case[key][format!("b{i}")].as_f64()).collect()
        };
        for start in ["start1", "start2"] {
            let fault = fault(&model, &numbers(start), &numbers("certified"));
            faults.extend(fault.map(|fault| format!("{name} from {start}: {fault}")));
        }
        // With no starts, like terms may swap places, so the likelihood is what must agree.
        let (found, best) =
            (model.fit().map(|fit| fit.log_likelihood()), case["loglik"].as_f64().unwrap());
        let tolerance = if name == "lanczos1" { 0.1 } else { 1e-6 };
        if !found.as_ref().is_ok_and(|found| (found - best).abs() < tolerance) {
            faults.push(format!("{name} from no start: {found:?}, not {best}"));
        }
        // The residuals of lanczos1 are the rounding in its data, so its errors have few digits.
        if let Ok(fit) = started(&model, &numbers("start2")).fit() {
            let tolerance = if name == "lanczos1" { 1e-2 } else { 1e-5 };
            for parameter in model.names() {
                assert_relative(
                    fit.se(parameter)?,
                    case["se"][parameter].as_f64().unwrap(),
                    tolerance,
                );
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
    Ok(())
}

/// A curve with its truth, a far start, the range of x, and the noise relative to the curve.
struct Made {
    curve: Curve,
    mean: fn(&[f64], f64) -> f64,
    truth: &'static [f64],
    start: &'static [f64],
    range: (f64, f64),
    noise: f64,
}

/// Each x is seen twice, as far above the curve as below, so least squares gives the truth exactly.
#[test]
fn harder_problems_reach_their_known_optima() -> Result<()> {
    let decays = |b: &[f64], x: f64| b.chunks(2).map(|b| b[0] * (-b[1] * x).exp()).sum();
    let made = [
        Made {
            curve: curve!(b1, b2, b3 => b1 * pow(b2 + x, -1 / b3)),
            mean: |b, x| b[0] * (b[1] + x).powf(-1.0 / b[2]),
            truth: &[-2500.0, 46.0, 0.93],
            start: &[-1000.0, 20.0, 0.7],
            range: (7.0, 12.5),
            noise: 5e-5,
        },
        Made {
            curve: curve!(b1, b2, b3, b4 => b1 * (x * x + x * b2) / (x * x + x * b3 + b4)),
            mean: |b, x| b[0] * (x * x + x * b[1]) / (x * x + x * b[2] + b[3]),
            truth: &[0.19, 0.2, 0.12, 0.14],
            start: &[25.0, 39.0, 41.5, 39.0],
            range: (0.06, 4.0),
            noise: 0.03,
        },
        Made {
            curve: curve!(b1, b2, b3, b4 => b1 / pow(1 + exp(b2 - b3 * x), 1 / b4)),
            mean: |b, x| b[0] / (1.0 + (b[1] - b[2] * x).exp()).powf(1.0 / b[3]),
            truth: &[700.0, 5.3, 0.76, 1.3],
            start: &[100.0, 10.0, 1.0, 1.0],
            range: (1.0, 15.0),
            noise: 0.05,
        },
        Made {
            curve: DECAYS,
            mean: decays,
            truth: &[0.1, 1.0, 0.9, 2.0, 1.5, 3.0],
            start: &[1.2, 0.3, 5.6, 2.5, 6.5, 4.6],
            range: (0.0, 1.5),
            noise: 1e-7,
        },
        Made {
            curve: MEYER,
            mean: |b, x| b[0] * (b[1] / (x + b[2])).exp(),
            truth: &[2e-4, 9000.0, 420.0],
            start: &[2.0, 4e5, 2.5e4],
            range: (50.0, 125.0),
            noise: 1e-4,
        },
        Made {
            curve: SATURATION,
            mean: |b, x| b[0] * (1.0 - (-b[1] * x).exp()),
            truth: &[3e7, 4e-7],
            start: &[1.0, 1e-3],
            range: (1e4, 1e6),
            noise: 1e-3,
        },
        Made {
            curve: PEAK,
            mean: |b, x| b[0] / b[1] * (-0.5 * ((x - b[2]) / b[1]).powi(2)).exp(),
            truth: &[1.5, 3.0, 1e6 + 450.0],
            start: &[1.0, 10.0, 1e6 + 480.0],
            range: (1e6 + 400.0, 1e6 + 500.0),
            noise: 0.01,
        },
        Made {
            curve: CYCLES,
            mean: |b, x| {
                let wave = |period: f64, c: f64, s: f64| {
                    c * (2.0 * PI * x / period).cos() + s * (2.0 * PI * x / period).sin()
                };
                b[0] + wave(12.0, b[1], b[2]) + wave(b[3], b[4], b[5]) + wave(b[6], b[7], b[8])
            },
            truth: &[10.0, 3.0, 0.5, 44.0, -1.6, 0.5, 27.0, 0.2, 1.5],
            start: &[1.0, 1.0, 1.0, 41.0, -1.0, 1.0, 26.0, 1.0, 1.0],
            range: (1.0, 168.0),
            noise: 0.2,
        },
    ];
    let mut faults = Vec::new();
    for Made { curve, mean, truth, start, range: (first, last), noise } in made {
        let x: Vec<f64> =
            (0..120).map(|i| first + (last - first) * f64::from(i / 2) / 59.0).collect();
        let signs = [noise, -noise].into_iter().cycle();
        let y = x.iter().zip(signs).map(|(&x, noise)| mean(truth, x) * (1.0 + noise)).collect();
        faults.extend(fault(&curve(x, y)?, start, truth));
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
    Ok(())
}

/// The scaled X'X has a condition number of 9.8e18. Expected values: mpmath at 80 digits.
#[test]
fn a_polynomial_of_degree_ten_keeps_seven_digits() -> Result<()> {
    let x = (0..82).map(|i| -9.0 + f64::from(i) * (6.0 / 81.0));
    let powers =
        |x: f64| std::iter::successors(Some(1.0), |power| Some(power * x)).take(11).collect();
    let powers: Vec<Vec<f64>> = x.clone().map(powers).collect();
    let response = |(x, i): (f64, i32)| {
        1.0 / (1.0 + (x + 6.0) * (x + 6.0)) + f64::from(i * 37 % 19 - 9) / 1000.0
    };
    let y: Vec<f64> = x.zip(0..).map(response).collect();
    let fit = model! {
        data y, powers: matrix;
        param b[powers], sigma > 0;
        y ~ Normal(dot(powers, b), sigma);
    }?
    .fit()?;
    let expected = [
        -7311.0921339,
        -14320.835037,
        -12394.363962,
        -6240.0352076,
        -2023.5578769,
        -441.67045044,
        -65.723667811,
        -6.5866839938,
        -0.42570593274,
        -0.016034120542,
        -0.00026746983394,
        0.01347123727,
    ];
    fit.theta()
        .iter()
        .zip(expected)
        .for_each(|(&found, expected)| assert_relative(found, expected, 1e-7));
    assert_relative(fit.se("b[10]")?, 1.896280404e-5, 1e-6);
    // The profile of a coefficient is n/2 ln(1 + z²/n), for z in standard errors.
    let half_width = 1.896280404e-5 * (82.0 * (3.841458820694124_f64 / 82.0).exp_m1()).sqrt();
    assert_relative(fit.interval("b[10]", 0.95)?.upper, expected[10] + half_width, 1e-6);
    Ok(())
}
