//! Work on any threads, the user's own among them, neither deadlocks nor changes a bit.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use rayon::ThreadPoolBuilder;
use rayon::prelude::*;
use wilks::{Error, Fit, Model, Options, Result, Table, model};
use wilks_tests::checks::assert_relative;

/// Enough rows for an evaluation to be shared between threads.
const ROWS: u32 = 40_000;

/// A logistic regression that owns its data, which differ with `variant`.
fn logistic(variant: u32) -> Result<Model<'static>> {
    let spread = |step: f64| (0..ROWS).map(move |row| (f64::from(row + variant) * step).fract());
    let x: Vec<f64> = spread(2f64.sqrt()).collect();
    let y: Vec<bool> = spread(3f64.sqrt()).zip(&x).map(|(draw, x)| draw < 0.2 + x / 2.0).collect();
    model! {
        data x = x, y = y;
        param a, b;
        y ~ Bernoulli(logistic(a + b * x));
        b ~ Normal(0, 1);
        report risk = logistic(a + b * x);
        report mean_risk = mean(logistic(a + b * x));
    }
}

/// The numbers that a fit computes on first use, and then keeps.
fn kept(fit: &Fit) -> Vec<u64> {
    [fit.log_likelihood(), fit.k(), fit["mean_risk"], fit["risk[7]"]].map(f64::to_bits).into()
}

/// The bits of a whole analysis.
fn analyse(variant: u32, options: &Options) -> Result<Vec<u64>> {
    let fit = logistic(variant)?.fit_with(options)?;
    let interval = fit.interval("b", 0.95)?;
    let mut numbers =
        vec![fit["a"], fit["b"], fit.se("mean_risk")?, interval.lower, interval.upper];
    numbers.extend([fit.bootstrap(4, 1)?.se("b")?, fit.simulate(1)?.fit_with(options)?["b"]]);
    Ok(numbers.into_iter().map(f64::to_bits).chain(kept(&fit)).collect())
}

fn on_one_thread() -> Result<Vec<Vec<u64>>> {
    (0..4).map(|variant| analyse(variant, &Options::new().threads(1))).collect()
}

/// Runs `work` in a pool of the user's own. A deadlock fails the test instead of hanging it.
fn in_pool<T: Send + 'static>(threads: usize, work: impl FnOnce() -> T + Send + 'static) -> T {
    let pool = ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || sender.send(pool.install(work)).ok());
    match receiver.recv_timeout(Duration::from_secs(300)) {
        Ok(result) => result,
        Err(RecvTimeoutError::Timeout) => panic!("deadlock in a pool of {threads}"),
        Err(RecvTimeoutError::Disconnected) => panic!("a panic in a pool of {threads}"),
    }
}

#[test]
fn many_threads_at_once() -> Result<()> {
    let found = in_pool(1, || {
        let spawn = |task: u32| thread::spawn(move || analyse(task % 4, &Options::new()));
        let running: Vec<_> = (0..8).map(spawn).collect();
        running.into_iter().map(|thread| thread.join().unwrap()).collect::<Result<Vec<_>>>()
    })?;
    let expected = on_one_thread()?;
    assert!(found.chunks(4).all(|round| round == expected));
    Ok(())
}

#[test]
fn a_parallel_loop_over_models_in_the_users_pool() -> Result<()> {
    let expected = on_one_thread()?;
    // 0 threads means the user's pool, and 2 a pool inside it.
    for (outer, inner) in [(1, 0), (3, 0), (1, 2), (3, 2)] {
        let analyse = move |variant| analyse(variant, &Options::new().threads(inner));
        let found: Result<Vec<_>> =
            in_pool(outer, move || (0..4).into_par_iter().map(analyse).collect());
        assert_eq!(found?, expected, "{inner} threads inside {outer}");
    }
    Ok(())
}

#[test]
fn one_model_on_plain_threads_and_in_a_pool_at_once() -> Result<()> {
    let model = logistic(0)?;
    let alone = model.fit_with(&Options::new().threads(1))?;
    let check = |threads| {
        assert_eq!(model.fit_with(&Options::new().threads(threads)).unwrap().theta(), alone.theta())
    };
    let pool = rayon::ThreadPoolBuilder::new().num_threads(3).build().unwrap();
    std::thread::scope(|scope| {
        scope.spawn(|| pool.install(|| (0..8).into_par_iter().for_each(|run| check(run % 3))));
        (0..3).for_each(|threads| drop(scope.spawn(move || check(threads))));
    });
    Ok(())
}

/// A thread that waits for part of a sweep takes up other work, which may ask for the very number
/// that the sweep is for.
#[test]
fn tasks_that_share_one_fit() -> Result<()> {
    let model = logistic(0)?;
    let expected = kept(&model.fit()?);
    in_pool(3, move || {
        for _ in 0..100 {
            let (fit, this_thread) = (model.fit()?, rayon::current_thread_index());
            rayon::scope(|scope| {
                // Leave work for this thread alone, so that the others are free to share the sweep.
                let (fit, expected) = (&fit, &expected);
                scope.spawn_broadcast(move |_, _| {
                    if rayon::current_thread_index() == this_thread {
                        assert_eq!(&kept(fit), expected);
                    }
                });
                assert_eq!(&kept(fit), expected);
            });
        }
        Ok(())
    })
}

#[test]
fn the_types_cross_threads() {
    fn is_shareable<T: Clone + Send + Sync>() {}
    fn is_boxable<T: std::error::Error + Send + Sync + 'static>() {}
    fn is_plain<T: Copy + Eq>() {}
    is_shareable::<(Model, Fit, Options, Table, Error)>();
    is_shareable::<(wilks::Bootstrap, wilks::Profile, wilks::Contour, wilks::Comparison)>();
    is_boxable::<Error>();
    is_plain::<wilks::ErrorKind>();
}

/// The model is saturated, so each level's rate is its count over its exposure.
#[test]
fn an_owned_model_outlives_its_data() -> Result<()> {
    let owned: Model<'static> = {
        let table = Table::from_csv("site\nnorth\nsouth\n")?;
        let (mut y, mut x) = (vec![6.0, 10.0], nalgebra::DMatrix::from_element(2, 1, 2.0));
        let model = model! {
            data y, x: matrix;
            data site: factor from table;
            param rate[site] > 0, one[x];
            y ~ Poisson(rate[site] * dot(x, one));
        }?;
        let owned = model.fix("one", 1.0)?.into_owned();
        drop(model);
        y.fill(0.0);
        x.fill(0.0);
        owned
    };
    let fit = thread::spawn(move || owned.fit()).join().unwrap()?;
    assert_relative(fit["rate[north]"], 3.0, 1e-8);
    assert_relative(fit["rate[south]"], 5.0, 1e-8);
    Ok(())
}
