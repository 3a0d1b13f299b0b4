//! Optima on a corner of the objective, against closed forms, enumeration and optimality conditions.

use wilks::ErrorKind::NoFiniteOptimum;
use wilks::{Result, model};
use wilks_tests::checks::{assert_decimals, assert_refused, assert_relative};
use wilks_tests::normals;

#[test]
fn laplace_data_give_the_median() -> Result<()> {
    let fit = |y: &[f64]| {
        Ok::<_, wilks::Error>(
            model! { data y; param m, b > 0; y ~ Laplace(m, b); }?.fit()?.into_owned(),
        )
    };
    let odd = fit(&[1.0, 2.0, 4.0, 7.0, 20.0])?;
    assert_eq!(odd["m"], 4.0);
    assert_relative(odd["b"], 4.8, 1e-7);
    assert_relative(odd.se("b")?, 4.8 / 5_f64.sqrt(), 1e-6);
    assert!(odd.se("m").is_err());
    // Below 1, Σ|y − m| is 34 − 5m, and the profile is 5 ln of that.
    let lower = (34.0 - 24.0 * (1.920729410347062_f64 / 5.0).exp()) / 5.0;
    assert_decimals(odd.interval("m", 0.95)?.lower, lower);
    let even = fit(&[1.0, 2.0, 4.0, 7.0])?;
    assert!((2.0..=4.0).contains(&even["m"]));
    assert_relative(even["b"], 2.0, 1e-7);
    assert_refused(fit(&[3.0, 3.0, 3.0]), NoFiniteOptimum, "`b`");
    Ok(())
}

/// The best line passes through two points, so trying every pair finds it.
#[test]
fn least_absolute_deviations_agree_with_enumeration() -> Result<()> {
    for seed in 0..20 {
        let x = normals(25, seed);
        let y: Vec<f64> =
            x.iter().zip(normals(25, seed + 100)).map(|(x, z)| 2.0 * x + z * z * z).collect();
        let fit = model! { data x, y; param a, b, s > 0; y ~ Laplace(a + b * x, s); }?.fit()?;
        let through = |i: usize, j: usize| {
            let slope = (y[i] - y[j]) / (x[i] - x[j]);
            (0..25).map(|k| (y[k] - y[i] - slope * (x[k] - x[i])).abs()).sum::<f64>() / 25.0
        };
        let least = (0..25).flat_map(|i| (0..i).map(move |j| (i, j))).map(|(i, j)| through(i, j));
        assert_relative(fit["s"], least.fold(f64::INFINITY, f64::min), 1e-8);
    }
    Ok(())
}

/// Each x is seen twice, as far above the broken line as below, so least squares gives the truth.
#[test]
fn a_hinge_is_found_between_points_and_on_one() -> Result<()> {
    for knot in [6.4, 6.0] {
        let x: Vec<f64> = (0..40).map(|row| f64::from(row / 2)).collect();
        let noise = [0.3, -0.3].into_iter().cycle();
        let y: Vec<f64> =
            x.iter().zip(noise).map(|(x, noise)| 1.0 + 2.0 * (x - knot).max(0.0) + noise).collect();
        let fit = model! {
            data x, y;
            param a, b, knot, sigma > 0;
            y ~ Normal(a + b * max(x - knot, 0), sigma);
        }?
        .fit()?;
        fit.theta()
            .iter()
            .zip([1.0, 2.0, knot, 0.3])
            .for_each(|(&found, truth)| assert_decimals(found, truth));
    }
    Ok(())
}

/// The optimality conditions: xⱼ·r is ±1 / scale where βⱼ is not 0, and no larger where it is.
#[test]
fn a_lasso_has_exact_zeros() -> Result<()> {
    for (rows, columns, scale) in [(50, 8, 0.1), (400, 200, 0.03), (60, 150, 0.2)] {
        let draws = normals(rows * (columns + 1), 7);
        let x: Vec<Vec<f64>> = draws
            .chunks(columns + 1)
            .map(|z| z[1..].iter().map(|own| own + 0.7 * z[0]).collect())
            .collect();
        let y: Vec<f64> =
            x.iter().zip(normals(rows, 8)).map(|(x, z)| 2.0 * x[0] - x[3] + z).collect();
        let fit = model! {
            data x: matrix, y, scale: scalar;
            param beta[x];
            y ~ Normal(dot(x, beta), 1);
            beta ~ Laplace(0, scale);
        }?
        .fit()?;
        let beta = fit.theta();
        let residual =
            |(x, y): (&Vec<f64>, &f64)| y - x.iter().zip(beta).map(|(x, b)| x * b).sum::<f64>();
        let residuals: Vec<f64> = x.iter().zip(&y).map(residual).collect();
        for (j, &coefficient) in beta.iter().enumerate() {
            let pull = scale * x.iter().zip(&residuals).map(|(x, r)| x[j] * r).sum::<f64>();
            if coefficient == 0.0 {
                assert!(pull.abs() <= 1.0 + 1e-7, "beta[{j}] is 0 with a pull of {pull}");
            } else {
                assert_decimals(pull, coefficient.signum());
            }
        }
        assert!(beta[0] > 1.0 && beta.iter().filter(|&&b| b == 0.0).count() >= columns / 3);
    }
    Ok(())
}
