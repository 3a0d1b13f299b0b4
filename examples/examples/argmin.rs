//! Hands a model to argmin's own solvers, as its cost, gradient and Hessian.
//!
//! `cargo run --release --example argmin`
//!
//! They know nothing of bounds, so this model has none: it uses the log of `phi`. Nor do they
//! check that they have found an optimum, as `Model::fit` does.

use argmin::core::{Error, Executor, State};
use argmin::solver::linesearch::MoreThuenteLineSearch;
use argmin::solver::quasinewton::LBFGS;
use argmin::solver::trustregion::{Steihaug, TrustRegion};
use wilks::{Model, model};

fn counts() -> wilks::Result<Model<'static>> {
    model! {
        data y = [0, 1, 1, 2, 3, 3, 5, 8, 9, 18];
        param ln_mean, ln_phi;
        y ~ NegativeBinomial(exp(ln_mean), exp(ln_phi));
    }
}

/// The best point of each solver, in the order of `Model::names`.
fn solve(model: &Model) -> Result<[(&'static str, Vec<f64>); 2], Error> {
    let start = vec![0.0; model.names().len()];
    let lbfgs = Executor::new(model.clone(), LBFGS::new(MoreThuenteLineSearch::new(), 7))
        .configure(|state| state.param(start.clone()).max_iters(100))
        .run()?;
    let trust_region = Executor::new(model.clone(), TrustRegion::new(Steihaug::new()))
        .configure(|state| state.param(start).max_iters(20))
        .run()?;
    let best = |point: Option<&Vec<f64>>| point.cloned().ok_or(Error::msg("no point was found"));
    Ok([
        ("L-BFGS", best(lbfgs.state.get_best_param())?),
        ("trust region", best(trust_region.state.get_best_param())?),
    ])
}

fn main() -> Result<(), Error> {
    let model = counts()?;
    println!("{:12}  {:?}", "", model.names());
    for (solver, theta) in solve(&model)? {
        println!("{solver:12}  {theta:.6?}");
    }
    println!("{:12}  {:.6?}", "Model::fit", model.fit()?.theta());
    Ok(())
}

/// The mean is the sample's, and `phi` is from R's `MASS::theta.ml`.
#[test]
fn both_solvers_find_the_estimate() -> Result<(), Error> {
    for (solver, theta) in solve(&counts()?)? {
        assert!((theta[0].exp() - 5.0).abs() < 1e-5, "{solver}: {theta:?}");
        assert!((theta[1].exp() - 1.198_182_426).abs() < 1e-5, "{solver}: {theta:?}");
    }
    Ok(())
}
