//! Differential equations against their closed forms, and bad input.

use wilks::{ErrorKind, Model, Options, Result, model};

/// Times out of order, with a repeat and the initial time among them.
const TIMES: [f64; 9] = [3.0, 0.5, 7.25, 0.0, 12.0, 3.0, 1.0, 5.0, 9.5];
const COUNTS: [f64; 9] = [21.0, 40.0, 9.0, 44.0, 2.0, 25.0, 31.0, 12.0, 6.0];

/// What rounding may leave in a derivative that is exactly 0.
const ROUNDING: f64 = 1e-11;

fn value(model: &Model, theta: &[f64]) -> f64 {
    model.objective()(theta, &mut vec![0.0; theta.len()])
}

/// Asserts that two models have one value, gradient and Hessian. Each derivative is measured
/// against the curvature in its own parameters, so that units play no part.
#[track_caller]
fn assert_same(solved: &Model, closed: &Model, theta: &[f64], tolerance: f64) -> Result<()> {
    let [(found, gradient), (expected, slopes)] = [solved, closed].map(|model| {
        let mut gradient = vec![0.0; theta.len()];
        (model.objective()(theta, &mut gradient), gradient)
    });
    assert!((found - expected).abs() < 1e-8 * expected.abs(), "{found} for {expected}");
    let (hessian, curvature) = (solved.hessian(theta)?, closed.hessian(theta)?);
    let scale = |i: usize| curvature[(i, i)].abs().sqrt();
    for i in 0..theta.len() {
        let allowed = tolerance * slopes[i].abs().max(scale(i)) + ROUNDING;
        assert!((gradient[i] - slopes[i]).abs() <= allowed, "{gradient:?} for {slopes:?}");
        for j in 0..theta.len() {
            let allowed = tolerance * curvature[(i, j)].abs().max(scale(i) * scale(j)) + ROUNDING;
            let error = (hessian[(i, j)] - curvature[(i, j)]).abs();
            assert!(error <= allowed, "{hessian} for {curvature}");
        }
    }
    Ok(())
}

#[test]
fn exponential_decay() -> Result<()> {
    let solved = model! {
        data time = TIMES, y = COUNTS;
        param k > 0, x0 > 0;
        ode { x(0) = x0; dx/dt = -k * x; }
        y ~ Poisson(x(time));
    }?;
    let closed = model! {
        data time = TIMES, y = COUNTS;
        param k > 0, x0 > 0;
        y ~ Poisson(x0 * exp(-k * time));
    }?;
    assert_same(&solved, &closed, &[0.3, 50.0], 1e-6)?;
    assert_same(&solved, &closed, &[3.0, 5e3], 1e-6)?;
    // The state rests, and only its derivatives move.
    assert_same(&solved, &closed, &[0.0, 20.0], 1e-6)?;
    let (solved, closed) = (solved.fit()?, closed.fit()?);
    assert!((solved["k"] - closed["k"]).abs() < 1e-4 * closed.se("k")?);
    Ok(())
}

#[test]
fn logistic_growth() -> Result<()> {
    let solved = model! {
        data time = TIMES, y = COUNTS;
        param r > 0, k > 0, x0 > 0, sigma > 0;
        ode { x(0) = x0; dx/dt = r * x * (1 - x / k); }
        y ~ Normal(x(time), sigma);
    }?;
    let closed = model! {
        data time = TIMES, y = COUNTS;
        param r > 0, k > 0, x0 > 0, sigma > 0;
        y ~ Normal(k / (1 + (k / x0 - 1) * exp(-r * time)), sigma);
    }?;
    assert_same(&solved, &closed, &[0.9, 40.0, 0.5, 6.0], 1e-6)?;
    // At the equilibrium no state changes, though the derivatives do.
    assert_same(&solved, &closed, &[0.9, 40.0, 40.0, 6.0], 1e-6)
}

#[test]
fn two_compartments_in_two_series_with_censoring_and_a_prior() -> Result<()> {
    let (late, lo, hi) = ([2.0, 20.0, 6.0], [10.0, 0.0, 1.5], [30.0, 0.1, f64::INFINITY]);
    let solved = model! {
        data time = TIMES, y = COUNTS, late, lo, hi;
        param a > 0, b > 0, dose > 0, blood0 > 0, share in 0..1;
        ode {
            gut(0) = dose;  blood(0) = blood0;
            let absorbed = a * gut;
            dgut/dt = -absorbed;
            dblood/dt = share * absorbed - b * blood;
        }
        y ~ NegativeBinomial(blood(time), 5);
        lo..hi ~ LogNormal(ln(gut(late)), 0.5);
        a ~ Gamma(2, 2);
    }?;
    let closed = model! {
        data time = TIMES, y = COUNTS, late, lo, hi;
        param a > 0, b > 0, dose > 0, blood0 > 0, share in 0..1;
        let arrived = share * dose * a / (a - b) * (exp(-b * time) - exp(-a * time));
        y ~ NegativeBinomial(blood0 * exp(-b * time) + arrived, 5);
        lo..hi ~ LogNormal(ln(dose) - a * late, 0.5);
        a ~ Gamma(2, 2);
    }?;
    assert_same(&solved, &closed, &[0.6, 0.25, 70.0, 30.0, 0.8], 1e-6)
}

#[test]
fn a_piecewise_rate() -> Result<()> {
    // One switch falls on a reading, one between readings, and two outside them all.
    for lockdown in [3.0, 4.2, -1.0, 50.0] {
        let solved = model! {
            data time = TIMES, y = COUNTS, lockdown: scalar;
            param before, after, x0 > 0;
            ode { x(0) = x0; dx/dt = if t < lockdown { before } else { after } * x; }
            y ~ Poisson(x(time));
        }?;
        let closed = model! {
            data time = TIMES, y = COUNTS, lockdown: scalar;
            param before, after, x0 > 0;
            let early = min(time, max(lockdown, 0));
            y ~ Poisson(x0 * exp(before * early + after * (time - early)));
        }?;
        assert_same(&solved, &closed, &[0.2, -0.5, 30.0], 1e-6)?;
    }
    Ok(())
}

#[test]
fn forcing_from_a_late_initial_time() -> Result<()> {
    let time = TIMES.map(|time| time + 19_000.0);
    let solved = model! {
        data time, y = COUNTS;
        param size, period > 0, log_x0;
        ode {
            x(min(time)) = exp(log_x0);
            dx/dt = size * cos((t - min(time)) / period) * x;
        }
        y ~ Poisson(x(time));
    }?;
    let closed = model! {
        data time = TIMES, y = COUNTS;
        param size, period > 0, log_x0;
        y ~ Poisson(exp(log_x0 + size * period * sin(time / period)));
    }?;
    assert_same(&solved, &closed, &[0.7, 1.3, 3.0], 1e-6)
}

#[test]
fn a_corner_that_moves_with_a_parameter() -> Result<()> {
    let solved = model! {
        data time = TIMES, y = COUNTS;
        param k > 0, tau > 0, x0 > 0;
        ode { x(0) = x0; dx/dt = -k * max(t - tau, 0) * x; }
        y ~ Poisson(x(time));
    }?;
    let closed = model! {
        data time = TIMES, y = COUNTS;
        param k > 0, tau > 0, x0 > 0;
        y ~ Poisson(x0 * exp(-k / 2 * pow(if time > 2 { time - tau } else { 0 }, 2)));
    }?;
    assert_same(&solved, &closed, &[0.1, 2.2, 35.0], 1e-5)
}

#[test]
fn a_corner_in_a_state() -> Result<()> {
    // The outflow is capped until x falls to 10, at t = (x0 − 10) / (10 k) = 4.
    let solved = model! {
        data time = TIMES, y = COUNTS;
        param k > 0, x0 > 0;
        ode { x(0) = x0; dx/dt = -k * min(x, 10); }
        y ~ Poisson(x(time));
    }?;
    let closed = model! {
        data time = TIMES, y = COUNTS;
        param k > 0, x0 > 0;
        y ~ Poisson(if time < 4 { x0 - 10 * k * time } else { 10 * exp(x0 / 10 - 1 - k * time) });
    }?;
    assert_same(&solved, &closed, &[0.5, 30.0], 1e-5)
}

#[test]
fn a_long_chain_that_starts_empty() -> Result<()> {
    // The last of ten stages holds an Erlang density, which leaves 0 as t⁹.
    let time = [0.01, 0.5, 4.0, 30.0];
    let solved = model! {
        data time, y = [1, 2, 3, 4];
        param k > 0;
        ode {
            x0(0) = 1; x1(0) = 0; x2(0) = 0; x3(0) = 0; x4(0) = 0;
            x5(0) = 0; x6(0) = 0; x7(0) = 0; x8(0) = 0; x9(0) = 0;
            dx0/dt = -k * x0;        dx1/dt = k * (x0 - x1);  dx2/dt = k * (x1 - x2);
            dx3/dt = k * (x2 - x3);  dx4/dt = k * (x3 - x4);  dx5/dt = k * (x4 - x5);
            dx6/dt = k * (x5 - x6);  dx7/dt = k * (x6 - x7);  dx8/dt = k * (x7 - x8);
            dx9/dt = k * (x8 - x9);
        }
        y ~ Poisson(x9(time));
    }?;
    let closed = model! {
        data time, y = [1, 2, 3, 4];
        param k > 0;
        y ~ Poisson(exp(9 * ln(k * time) - k * time - ln_gamma(10)));
    }?;
    assert_same(&solved, &closed, &[2.0], 1e-6)
}

#[test]
fn increments_keep_their_digits_however_they_are_written() -> Result<()> {
    // By the last row the total has not changed in its 16th digit for a long while.
    let (to, since, y) = ([1.0, 9.0, 200.0, 100.0], [0.0, 0.5, 199.0, 2.0], [30, 70, 1, 40]);
    let solved = model! {
        data to, since, y;
        param k > 0, rho > 0;
        ode { x(0) = 100; c(0) = 0; dx/dt = -k * x; dc/dt = k * x; }
        y ~ Poisson(c(to) - c(since));
        y ~ Poisson(rho * c(to) - rho * c(since));
        y ~ Poisson(1e-60 + c(to) / rho - c(since) / rho);
        y ~ Poisson((100 - x(to)) - (100 - x(since)));
        y ~ Poisson(-(c(since) - c(to)) * (c(150) - c(149)));
    }?;
    let closed = model! {
        data to, since, y;
        param k > 0, rho > 0;
        let gain = |a, b| 100 * (exp(-k * b) - exp(-k * a));
        y ~ Poisson(gain(to, since));
        y ~ Poisson(rho * gain(to, since));
        y ~ Poisson(1e-60 + gain(to, since) / rho);
        y ~ Poisson(gain(to, since));
        y ~ Poisson(gain(to, since) * gain(150, 149));
    }?;
    assert_same(&solved, &closed, &[0.4, 0.7], 1e-6)
}

#[test]
fn increments_at_an_equilibrium_are_never_negative() -> Result<()> {
    let day: Vec<u32> = (1..=400).collect();
    let model = model! {
        data day, y = vec![0; 400];
        param r > 0, k > 0;
        ode { c(0) = 1; dc/dt = r * c * (1 - c / k); }
        y ~ Poisson(c(day) - c(day - 1));
    }?;
    for case in 0..50 {
        // With no counts the negative log-likelihood is the sum of the rates, k − 1.
        let (r, k) = (0.2 + 0.07 * f64::from(case), 1234.5 * f64::from(case + 1));
        let found = value(&model, &[r, k]);
        assert!((found - (k - 1.0)).abs() < 1e-8 * k, "{found} at r = {r} and k = {k}");
    }
    Ok(())
}

/// One count on one day of an SEIR epidemic, with people and time in any units.
fn dying_epidemic(day: f64, count: f64, people: f64, days: f64) -> Result<f64> {
    let model = model! {
        data day = [day * days], count = [count], people: scalar;
        param beta > 0, sigma > 0, gamma > 0;
        ode {
            s(0) = 999 * people;  e(0) = 0;  i(0) = people;
            let infection = beta * s * i / (1000 * people);
            ds/dt = -infection;
            de/dt = infection - sigma * e;
            di/dt = sigma * e - gamma * i;
        }
        count ~ Poisson(i(day) / people);
    }?;
    Ok(-value(&model, &[1.5 / days, 0.5 / days, 0.5 / days]))
}

/// The values are mpmath's, at 30 digits.
#[test]
fn a_dying_epidemic_keeps_its_digits_in_any_units() -> Result<()> {
    for (people, days) in [(1.0, 1.0), (1e-9, 86_400.0), (1e9, 1e-9)] {
        for (day, expected, digits) in
            [(20.0, 146.87253, 8), (100.0, 5.53845e-8, 6), (200.0, 1.58106e-20, 6)]
        {
            let infectious = -dying_epidemic(day, 0.0, people, days)?;
            assert!(
                (infectious / expected - 1.0).abs() < 5.0 * 0.1_f64.powi(digits),
                "{infectious}"
            );
        }
        assert!((dying_epidemic(200.0, 1.0, people, days)? + 45.5936).abs() < 5e-5);
        assert_eq!(dying_epidemic(5000.0, 0.0, people, days)?, 0.0);
    }
    Ok(())
}

/// The last rate is 1e-215, whose square underflows.
#[test]
fn a_count_at_a_faint_reading_has_finite_derivatives() -> Result<()> {
    let (time, y) = ([1, 2, 500], [9, 4, 1]);
    let solved = model! {
        data time, y;
        param k > 0, x0 > 0;
        ode { x(0) = 1; dx/dt = -k * x; }
        y ~ Poisson(x0 * x(time));
    }?;
    let closed = model! { data time, y; param k > 0, x0 > 0; y ~ Poisson(x0 * exp(-k * time)); }?;
    assert_same(&solved, &closed, &[1.0, 30.0], 1e-3)
}

#[test]
fn a_forecast_has_the_error_of_its_closed_form() -> Result<()> {
    let solved = model! {
        data time = TIMES, y = COUNTS, ahead = [15, 20];
        param k > 0, x0 > 0;
        ode { x(0) = x0; dx/dt = -k * x; }
        y ~ Poisson(x(time));
        report forecast = x(ahead);
        report lost = x(0) - x(30);
    }?;
    let closed = model! {
        data time = TIMES, y = COUNTS, ahead = [15, 20];
        param k > 0, x0 > 0;
        y ~ Poisson(x0 * exp(-k * time));
        report forecast = x0 * exp(-k * ahead);
        report lost = x0 - x0 * exp(-k * 30);
    }?;
    let [solved, closed] = [solved.fit()?, closed.fit()?];
    for name in ["forecast[0]", "forecast[1]", "lost"] {
        let summary = |fit: &wilks::Fit| -> Result<[f64; 4]> {
            let interval = fit.interval(name, 0.95)?;
            Ok([fit[name], fit.se(name)?, interval.lower, interval.upper])
        };
        for (found, expected) in summary(&solved)?.into_iter().zip(summary(&closed)?) {
            assert!((found / expected - 1.0).abs() < 1e-5, "{name}: {found} for {expected}");
        }
    }
    Ok(())
}

#[test]
fn a_switch_on_an_unknown_day_is_found() -> Result<()> {
    let day: Vec<f64> = (0..=20).map(f64::from).collect();
    let y: Vec<f64> =
        day.iter().map(|t| (50.0 * (0.3 * t - 0.5 * (t - 8.0).max(0.0)).exp()).round()).collect();
    let fit = model! {
        data day, y;
        param before, after, x0 > 0, change: int in 1..=19;
        ode { x(0) = x0; dx/dt = if t < change { before } else { after } * x; }
        y ~ Poisson(x(day));
    }?
    .fit()?;
    assert_eq!(fit["change"], 8.0);
    assert!((fit["after"] + 0.2).abs() < 1e-3);
    Ok(())
}

#[test]
fn a_time_before_the_start_names_its_row() {
    let error = model! {
        data day = [2.0, 1.0, 0.5], y = [1, 2, 3];
        param k > 0;
        ode { c(0) = 0; dc/dt = k; }
        y ~ Poisson(c(day) - c(day - 1));
    }
    .expect_err("the last row starts at −0.5");
    let message = error.to_string();
    assert_eq!(error.kind(), ErrorKind::Data);
    assert!(message.contains("-0.5") && message.contains("row 3"), "{message}");
    assert!(message.contains("before the initial time"), "{message}");
}

#[test]
fn a_branch_not_taken_may_read_before_the_start() -> Result<()> {
    let fit = model! {
        data day = [0, 1, 2], y = [9, 2, 4];
        param k > 0;
        y ~ Poisson(if day > 0 { c(day) - c(day - 1) } else { 10 });
        ode { c(0) = 0; dc/dt = k; }
    }?
    .fit()?;
    // The mean of the last two counts.
    assert!((fit["k"] - 3.0).abs() < 1e-6);
    Ok(())
}

#[test]
fn blow_up_and_stiffness_are_impossible_points() -> Result<()> {
    // x = 1 / (1 − a t), which ends at t = 1 / a, and z follows it at the rate b.
    let model = model! {
        data time = [1.0, 2.0, 3.0], y = [1.2, 1.7, 2.5];
        param a > 0, b > 0;
        ode { x(0) = 1; z(0) = 1; dx/dt = a * x * x; dz/dt = b * (x - z); }
        y ~ Normal(z(time), 0.1);
    }?;
    assert!(value(&model, &[0.2, 5.0]).is_finite());
    for theta in [[0.5, 5.0], [1e300, 5.0], [0.2, 1e12], [0.2, f64::MAX]] {
        assert_eq!(value(&model, &theta), f64::INFINITY);
    }
    let error = model.fix("b", 1e12)?.fit().expect_err("every point is stiff");
    assert!(error.to_string().contains("stiff"), "{error}");
    let error = model.fix("a", 0.5)?.fit().expect_err("every point blows up");
    assert!(error.to_string().contains("blow up"), "{error}");
    Ok(())
}

#[test]
fn the_tolerance_can_be_changed() -> Result<()> {
    // The estimate makes x(10) the mean count, so k = ln(100 / 2) / 10.
    let model = model! {
        data y = [1, 2, 3];
        param k > 0;
        ode { x(0) = 100; dx/dt = -k * x; }
        y ~ Poisson(x(10));
    }?;
    let error = |tolerance| -> Result<f64> {
        let fit = model.fit_with(&Options::new().ode_tolerance(tolerance))?;
        Ok((fit["k"] - 50.0_f64.ln() / 10.0).abs())
    };
    let (loose, tight) = (error(1e-3)?, error(1e-13)?);
    assert!(tight < 1e-9 && 10.0 * tight < loose && loose < 1e-3, "{tight} and {loose}");
    Ok(())
}
