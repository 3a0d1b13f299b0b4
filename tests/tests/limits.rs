//! Input past a stated limit, or outside a call's domain, is refused with its cause.

use std::time::Duration;

use wilks::ErrorKind::{Data, Limit, NotConverged, Usage};
use wilks::{Model, Options, Result, Table, model};
use wilks_tests::checks::{assert_refused, assert_relative};

const COUNTS: [f64; 5] = [2., 0., 3., 1., 4.];

/// A level for each row, with one event in it.
fn levels(count: u32) -> Result<Model<'static>> {
    model! {
        data site: factor = (0..count).collect::<Vec<_>>(), y = vec![1.0; count as usize];
        param u[site];
        y ~ Poisson(exp(u[site]));
    }
}

fn poisson(y: &[f64]) -> Result<Model<'_>> {
    model! { data y; param rate > 0; y ~ Poisson(rate); report gap = 1 / rate; }
}

fn cauchy() -> Result<Model<'static>> {
    model! { data y = [-2.2, -1.8, 1.6, 2.2, 2.9]; param m; y ~ Cauchy(m, 1); }
}

fn two_integers(most: f64) -> Result<Model<'static>> {
    model! {
        data y = COUNTS, most: scalar;
        param a: int in 1..=most, b: int in 1..=most, rate > 0;
        y ~ Poisson(rate * a + b);
    }
}

/// A state that follows sin t, and is pulled back to it at the rate `pull`.
fn tracking(pull: f64) -> Result<Model<'static>> {
    model! {
        data time = [10, 20, 30], y = [-0.5, 0.9, -1.0], pull: scalar;
        param height;
        ode { x(0) = 0; dx/dt = height * cos(t) - pull * (x - height * sin(t)); }
        y ~ Normal(x(time), 0.1);
    }
}

/// At u = ln 2 each row adds 2 − ln 2, with slope 1.
#[test]
fn a_million_levels_have_an_objective_but_no_dense_matrix() -> Result<()> {
    let model = levels(1_000_000)?;
    let (theta, mut gradient) = (vec![2f64.ln(); 1_000_000], vec![0.0; 1_000_000]);
    assert_relative(model.objective()(&theta, &mut gradient), 1e6 * (2.0 - 2f64.ln()), 1e-12);
    assert!(gradient.iter().all(|slope| (slope - 1.0).abs() < 1e-12));

    let cause = "1000000 of them in `u`";
    assert_refused(model.fit(), Limit, cause);
    assert_refused(model.hessian(&theta), Limit, cause);
    assert_refused(levels(5001)?.fit(), Limit, "5000");
    Ok(())
}

#[test]
fn too_many_integer_combinations() -> Result<()> {
    for most in [1001.0, 1e15] {
        let model = two_integers(most)?;
        assert_refused(model.fit(), Limit, "narrow");
        assert_refused(model.hessian(&[1.0]), Limit, "narrow");
        assert!(model.objective()(&[1.0], &mut [0.0]).is_nan());
    }
    // A fixed integer does not count. The rate is the mean less b, for any b below the mean.
    let fit = two_integers(1001.0)?.fix("a", 1.0)?.fit()?;
    assert_relative(fit["rate"] + fit["b"], 2.0, 1e-6);
    Ok(())
}

/// The solution is `height` × sin t, so least squares gives the height.
#[test]
fn too_many_ode_steps() -> Result<()> {
    let sines = [10f64, 20., 30.].map(f64::sin);
    let height =
        (-0.5 * sines[0] + 0.9 * sines[1] - sines[2]) / sines.map(|s| s * s).iter().sum::<f64>();
    assert_relative(tracking(1.0)?.fit()?["height"], height, 1e-6);

    let few_steps = Options::new().ode_steps(5);
    assert_refused(tracking(1.0)?.fit_with(&few_steps), NotConverged, "in 5 steps");
    assert_refused(tracking(1e9)?.fit(), NotConverged, "too stiff");
    Ok(())
}

#[test]
fn caps_on_evaluations_and_time_stop_a_fit() -> Result<()> {
    let (few, brief) =
        (Options::new().max_evaluations(3), Options::new().time_limit(Duration::ZERO));
    for model in [cauchy()?, two_integers(1000.0)?, tracking(1.0)?] {
        assert_refused(model.fit_with(&few), NotConverged, "within 3 evaluations");
        assert_refused(model.fit_with(&brief), NotConverged, "`Options::time_limit`");
    }
    Ok(())
}

/// No cap may turn a search that was cut short into an `Ok` at the lesser mode.
#[test]
fn a_cap_gives_the_whole_answer_or_an_error() -> Result<()> {
    let model = cauchy()?.start("m", -1.6)?;
    let whole = model.fit()?;
    for cap in (0..300).chain([usize::MAX]) {
        match model.fit_with(&Options::new().max_evaluations(cap).time_limit(Duration::MAX)) {
            Ok(fit) => assert_eq!(fit.theta(), whole.theta(), "with {cap} evaluations"),
            Err(error) => assert!(error.kind() == NotConverged && cap < usize::MAX, "{error:?}"),
        }
    }
    Ok(())
}

#[test]
fn options_under_which_no_fit_is_possible() -> Result<()> {
    let (model, options) = (poisson(&COUNTS)?, Options::new);
    assert_refused(model.fit_with(&options().starts(0)), Usage, "`starts`");
    assert_refused(model.fit_with(&options().ode_steps(0)), Usage, "`ode_steps`");
    for tolerance in [0.0, 1.0, f64::NAN] {
        let options = options().ode_tolerance(tolerance);
        assert_refused(model.fit_with(&options), Usage, "from 1e-14 to 1e-3");
    }
    for threads in [1025, usize::MAX] {
        assert_refused(model.fit_with(&options().threads(threads)), Usage, "at most 1024");
    }
    Ok(())
}

#[test]
fn too_many_replicates_or_draws() -> Result<()> {
    let fit = poisson(&COUNTS)?.fit()?;
    assert_refused(fit.bootstrap(10_000_001, 1), Limit, "at most 10000000");
    assert_refused(fit.bootstrap(usize::MAX, 1), Limit, "at most 10000000");
    assert_refused(levels(20)?.fit()?.bootstrap(5_000_001, 1), Limit, "at most 5000000");

    let census = model! {
        data y = [0, 1, 2], people = [4e7, 4e7, 4e7];
        param rate > 0;
        y ~ Poisson(rate) weight people;
    }?;
    assert_refused(census.fit()?.simulate(1), Limit, "more than 100000000 observations");
    Ok(())
}

#[test]
fn a_file_too_wide() {
    let file = "a,".repeat(1_000_000) + "a\n" + &"1,".repeat(1_000_000) + "1\n";
    assert_refused(Table::from_csv(file).map(|table| table.len()), Limit, "1000000");
}

/// The file is sparse, so it takes no space.
#[cfg(unix)]
#[test]
fn a_file_too_long() -> std::io::Result<()> {
    let path = concat!(env!("CARGO_TARGET_TMPDIR"), "/too_long.csv");
    std::fs::File::create(path)?.set_len((16 << 30) + 1)?;
    let table = Table::read_csv(path);
    std::fs::remove_file(path)?;
    assert_refused(table, Limit, "16 GiB");
    Ok(())
}

#[test]
fn bad_starts_and_fixed_values() -> Result<()> {
    let (model, integers) = (poisson(&COUNTS)?, two_integers(9.0)?);
    for set in [Model::start, Model::fix] {
        assert_refused(set(&model, "rat", 1.0), Usage, "the nearest is `rate`");
        assert_refused(set(&model, "", 1.0), Usage, "unknown parameter");
        assert_refused(set(&model, "rate[0]", 1.0), Usage, "unknown parameter");
        assert_refused(set(&model, "gap", 1.0), Usage, "is a report");
        assert_refused(set(&model, "rate", -1.0), Usage, "outside its range");
        assert_refused(set(&model, "rate", f64::NAN), Usage, "NaN");
        assert_refused(set(&model, "rate", f64::INFINITY), Usage, "finite");
        assert_refused(set(&integers, "a", 2.5), Usage, "not an integer");
        assert_refused(set(&integers, "a", 10.0), Usage, "1 to 9");
    }
    Ok(())
}

/// The estimate is the mean, and the log-likelihood there is 10 ln 2 − 10 − ln 288.
#[test]
fn hopeless_starts_do_no_harm_and_everything_may_be_fixed() -> Result<()> {
    let model = poisson(&COUNTS)?;
    for start in [0.0, 1e-300, 1e300] {
        assert_relative(model.start("rate", start)?.fit()?["rate"], 2.0, 1e-8);
    }
    let fixed = model.fix("rate", 2.0)?;
    let expected = 10.0 * 2f64.ln() - 10.0 - 288f64.ln();
    assert_relative(fixed.fit()?.log_likelihood(), expected, 1e-12);
    assert_relative(fixed.objective()(&[], &mut []), -expected, 1e-12);
    assert!(fixed.hessian(&[])?.is_empty());
    assert_refused(model.fix("rate", 0.0)?.fit(), Data, "row 1 of `y`");
    Ok(())
}

#[test]
fn the_objective_and_hessian_outside_their_domain() -> Result<()> {
    let model = poisson(&COUNTS)?;
    let (mut objective, mut gradient) = (model.objective(), [0.0]);
    for rate in [-1.0, 0.0, f64::NAN, f64::INFINITY, f64::NEG_INFINITY] {
        assert_eq!(objective(&[rate], &mut gradient), f64::INFINITY, "at {rate}");
        assert_refused(model.hessian(&[rate]), Usage, "outside the model's domain");
    }
    for theta in [&[][..], &[1.0, 1.0]] {
        assert!(objective(theta, &mut gradient).is_nan());
        assert_refused(model.hessian(theta), Usage, "1 free parameter");
    }
    assert!(objective(&[1.0], &mut []).is_nan());

    // None of that has harmed it. The slope is n − Σy / rate.
    objective(&[1.0], &mut gradient);
    assert_relative(gradient[0], -5.0, 1e-12);
    Ok(())
}
