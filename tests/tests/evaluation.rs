//! The chain rule, statistics, collapsed rows and threads, against sums written out by hand.

use nalgebra::DMatrix;
use wilks::{ErrorKind, Model, Result, model};
use wilks_tests::checks::assert_refused;

/// A fixed, irregular value in (0, 1) for each row and stream.
fn spread(row: usize, stream: usize) -> f64 {
    (((row + 1) as f64 * (2.0 + stream as f64).sqrt() * 997.0).sin() * 0.499) + 0.5
}

fn column(rows: usize, stream: usize, map: impl Fn(f64) -> f64) -> Vec<f64> {
    (0..rows).map(|row| map(spread(row, stream))).collect()
}

fn ln_normal(y: f64, mu: f64, sigma: f64) -> f64 {
    -0.5 * ((y - mu) / sigma).powi(2) - sigma.ln() - 0.5 * std::f64::consts::TAU.ln()
}

/// Compares the objective with `log_posterior`, and its derivatives with central differences.
#[track_caller]
fn assert_matches(model: &Model, theta: &[f64], log_posterior: impl Fn(&[f64]) -> f64) {
    let close = |a: f64, b: f64, tolerance: f64| (a - b).abs() <= tolerance * (1.0 + b.abs());
    let (mut objective, size) = (model.objective(), theta.len());
    let mut gradient = vec![0.0; size];
    let value = objective(theta, &mut gradient);
    assert!(close(value, -log_posterior(theta), 1e-12), "{value} for {}", -log_posterior(theta));
    let hessian = model.hessian(theta).unwrap();
    for i in 0..size {
        let (mut above, mut below) = (theta.to_vec(), theta.to_vec());
        (above[i], below[i]) = (theta[i] + 1e-5, theta[i] - 1e-5);
        let slope = (log_posterior(&below) - log_posterior(&above)) / 2e-5;
        assert!(close(gradient[i], slope, 1e-5), "gradient {i}: {} for {slope}", gradient[i]);
        let (mut high, mut low) = (vec![0.0; size], vec![0.0; size]);
        objective(&above, &mut high);
        objective(&below, &mut low);
        for j in 0..size {
            let bend = (high[j] - low[j]) / 2e-5;
            assert!(
                close(hessian[(i, j)], bend, 1e-5),
                "({i}, {j}): {} for {bend}",
                hessian[(i, j)]
            );
        }
    }
}

#[test]
fn matrices_factors_and_two_predictors_at_ragged_lengths() -> Result<()> {
    for rows in [7, 8, 255, 256, 257, 1003] {
        let x = DMatrix::from_fn(rows, 7, |row, at| spread(row, at) - 0.5);
        let (y, z) = (column(rows, 10, |u| 3.0 * u), column(rows, 11, |u| u));
        let site: Vec<usize> = (0..rows).map(|row| row % 3).collect();
        let year: Vec<usize> = (0..rows).map(|row| row / 2 % 2).collect();
        let model = model! {
            data y, z, x: matrix, site: factor, year: factor;
            param a, beta[x], u[site] baseline, v[year], s0, s1;
            y ~ Normal(a + dot(x, beta) + u[site] - 2 * v[year] * z, exp(s0 + s1 * z + u[site]));
            beta ~ Normal(0, 2);
            u ~ Normal(1, 3);
        }?;
        let theta: Vec<f64> = (0..14).map(|at| spread(at, 20) - 0.5).collect();
        assert_matches(&model, &theta, |t| {
            let row = |row: usize| {
                let u = [0.0, t[8], t[9]][site[row]];
                let dot: f64 = (0..7).map(|at| x[(row, at)] * t[1 + at]).sum();
                let mu = t[0] + dot + u - 2.0 * t[10 + year[row]] * z[row];
                ln_normal(y[row], mu, (t[12] + t[13] * z[row] + u).exp())
            };
            (0..rows).map(row).sum::<f64>()
                + t[1..8].iter().map(|&b| ln_normal(b, 0.0, 2.0)).sum::<f64>()
                + t[8..10].iter().map(|&u| ln_normal(u, 1.0, 3.0)).sum::<f64>()
        });
    }
    Ok(())
}

#[test]
fn statistics_respect_branches_and_weights() -> Result<()> {
    let (y, w) = (column(100, 0, |u| 5.0 * u), column(100, 1, |u| (3.0 * u).floor()));
    let group = column(100, 2, f64::round);
    let model = model! {
        data y, w, group;
        param mu, sigma > 0, rate > 0;
        if group { y ~ Normal(mu, sigma) weight w; } else { y ~ Exponential(rate) weight w; }
    }?;
    assert!(!model.explain().contains("once a row"), "{}", model.explain());
    assert_matches(&model, &[2.0, 1.5, 0.7], |t| {
        let row = |row: usize| match group[row] {
            1.0 => ln_normal(y[row], t[0], t[1]),
            _ => t[2].ln() - t[2] * y[row],
        };
        (0..100).map(|at| w[at] * row(at)).sum()
    });
    Ok(())
}

#[test]
fn repeated_rows_collapse_without_changing_the_sum() -> Result<()> {
    let (y, x) = (column(3000, 0, |u| (9.0 * u).floor()), column(3000, 1, |u| u));
    let z = column(3000, 2, |u| (4.0 * u).floor() / 3.0);
    for x in [x, z] {
        let model =
            model! { data y, x; param a, b, phi > 0; y ~ NegativeBinomial(exp(a + b * x), phi); }?;
        assert_matches(&model, &[1.0, 0.4, 2.5], |t| {
            use statrs::distribution::{Discrete, NegativeBinomial};
            let row = |(&y, &x): (&f64, &f64)| {
                let p = t[2] / (t[2] + (t[0] + t[1] * x).exp());
                NegativeBinomial::new(t[2], p).unwrap().ln_pmf(y as u64)
            };
            y.iter().zip(&x).map(row).sum()
        });
    }
    Ok(())
}

#[test]
fn reductions_of_parameters_feed_scalars_and_rows() -> Result<()> {
    let (y, x) = (column(300, 0, |u| 2.0 * u), column(300, 1, |u| u));
    let model = model! {
        data y, x;
        param a, b, c;
        let mu = exp(a + b * x);
        loglik += -count(y) / 2 * ln(sum(pow(y - mu, 2))) + c * mean(mu) * sum(sin(c * x));
        loglik += -pow(y - c * mu / mean(mu), 2);
    }?;
    assert_matches(&model, &[0.2, -0.3, 0.4], |t| {
        let mu: Vec<f64> = x.iter().map(|x| (t[0] + t[1] * x).exp()).collect();
        let mean = mu.iter().sum::<f64>() / 300.0;
        let squares =
            |scale: f64| y.iter().zip(&mu).map(|(y, mu)| (y - scale * mu).powi(2)).sum::<f64>();
        let sines: f64 = x.iter().map(|x| (t[2] * x).sin()).sum();
        -150.0 * squares(1.0).ln() + t[2] * mean * sines - squares(t[2] / mean)
    });
    Ok(())
}

#[test]
fn the_bits_are_the_same_on_one_thread_and_on_two() {
    let rows = 150_003;
    let x = DMatrix::from_fn(rows, 3, |row, at| spread(row, at) - 0.5);
    let y = column(rows, 5, |u| 0.1 + 4.0 * u);
    let bits = |threads: usize| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| {
            let model = model! {
                data y, x: matrix;
                param a, beta[x], shape > 0;
                y ~ Weibull(shape, exp(a + dot(x, beta)));
            }
            .unwrap();
            let (theta, mut numbers) = ([0.5, 0.1, -0.2, 0.3, 1.4], vec![0.0; 5]);
            let value = model.objective()(&theta, &mut numbers);
            numbers.push(value);
            numbers.extend(model.hessian(&theta).unwrap().iter());
            numbers.into_iter().map(f64::to_bits).collect::<Vec<_>>()
        })
    };
    assert_eq!(bits(1), bits(2));
}

/// A Gamma's data are checked through the sum of their logarithms, which must let nothing through.
#[test]
fn a_sum_of_logarithms_vouches_only_for_positive_numbers() {
    let odd = [(0.0, "is 0"), (-2.0, "is -2"), (f64::NAN, "missing"), (f64::INFINITY, "is inf")];
    for (rows, (value, words)) in [5, 256, 3001].into_iter().flat_map(|n| odd.map(|own| (n, own))) {
        let mut y: Vec<f64> = (1..=rows).map(|row| f64::from(row).sqrt()).collect();
        // Two negative values have a positive product.
        (y[2], y[4]) = (value, value);
        let bind = || model! { data y; param shape > 0, rate > 0; y ~ Gamma(shape, rate); };
        assert_refused(bind(), ErrorKind::Data, words);
        assert_refused(bind(), ErrorKind::Data, "in row 3");
    }
}
