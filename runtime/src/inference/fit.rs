//! A verified optimum, with the model that it belongs to.

use std::fmt;
use std::ops::Index;
use std::sync::{Arc, OnceLock};

use wilks_plan::Order;

use super::uncertainty::Sandwich;
use crate::model::{Evaluator, Rowwise, State};
use crate::optimize::{Optimum, Options, Target, search};
use crate::{Error, Model, Result};

/// The result of fitting a [`Model`]. It is immutable and cheap to clone, and prints as a table.
///
/// A *name* is a parameter (`rate`), an element (`beta[age]`), a `report`, or a row of one
/// (`forecast[3]`). An unknown name is an error that gives the nearest known one.
#[derive(Clone)]
pub struct Fit<'a> {
    pub(super) model: Model<'a>,
    pub(super) found: Arc<Found>,
    /// What replaces the inverse Hessian, after `robust` or `clustered`.
    pub(super) sandwich: Option<Arc<Sandwich>>,
}

/// The optimum, and what is derived from it on first use.
pub(super) struct Found {
    optimum: Optimum,
    options: Options,
    theta: OnceLock<Vec<f64>>,
    reports: OnceLock<Vec<OnceLock<Vec<f64>>>>,
    pub log_likelihood: OnceLock<f64>,
    pub effective_count: OnceLock<f64>,
    /// The summits of other hills, which every profile is checked against.
    pub hills: OnceLock<Vec<Vec<f64>>>,
}

/// What `cell` holds, computed on first use without holding its lock. A rayon thread that waits for
/// part of a sweep takes up other tasks, and one of them may ask for this very cell.
pub(super) fn kept<T>(cell: &OnceLock<T>, compute: impl FnOnce() -> T) -> &T {
    cell.get().unwrap_or_else(|| {
        let value = compute();
        cell.get_or_init(|| value)
    })
}

impl<'a> Model<'a> {
    /// Fits the model: by MAP if it has a prior, else by maximum likelihood.
    ///
    /// # Errors
    /// `NotConverged`, `NoFiniteOptimum` or `NotIdentified`, naming the parameters at fault.
    pub fn fit(&self) -> Result<Fit<'a>> {
        self.fit_with(&Options::default())
    }

    /// Fits by maximum likelihood: without the priors, or the parameters that only priors use.
    ///
    /// # Errors
    /// As for [`Model::fit`].
    pub fn mle(&self) -> Result<Fit<'a>> {
        self.mle_with(&Options::default())
    }

    /// [`Model::fit`] under these options, which the fit keeps for its intervals and resampling.
    ///
    /// # Errors
    /// As for [`Model::fit`], and `Usage` for options under which no fit is possible.
    pub fn fit_with(&self, options: &Options) -> Result<Fit<'a>> {
        Ok(Fit::new(self.clone(), search(self, options)?, options.clone()))
    }

    /// [`Model::mle`] under these options.
    ///
    /// # Errors
    /// As for [`Model::fit_with`].
    pub fn mle_with(&self, options: &Options) -> Result<Fit<'a>> {
        match self.has_prior() {
            true => self.without_priors().fit_with(options),
            false => self.fit_with(options),
        }
    }
}

impl<'a> Fit<'a> {
    pub(super) fn new(model: Model<'a>, optimum: Optimum, options: Options) -> Self {
        let found = Found {
            optimum,
            options,
            theta: OnceLock::new(),
            reports: OnceLock::new(),
            log_likelihood: OnceLock::new(),
            effective_count: OnceLock::new(),
            hills: OnceLock::new(),
        };
        Self { model, found: Arc::new(found), sandwich: None }
    }

    /// The model that was fitted. After [`Model::mle`] it has no priors.
    pub fn model(&self) -> &Model<'a> {
        &self.model
    }

    /// The same fit, with a model that owns its data.
    pub fn into_owned(self) -> Fit<'static> {
        Fit { model: self.model.into_owned(), found: self.found, sandwich: self.sandwich }
    }

    /// Whether this is the mode of a posterior, and not of a likelihood alone.
    pub fn is_map(&self) -> bool {
        self.model.has_prior()
    }

    /// Whether its standard errors come from a sandwich.
    pub fn is_robust(&self) -> bool {
        self.sandwich.is_some()
    }

    /// The estimate of any name. `fit["name"]` is the same, but panics where this fails.
    ///
    /// # Errors
    /// `Usage` if the name is unknown, or depends on a parameter that the fit left out.
    pub fn estimate(&self, name: &str) -> Result<f64> {
        Ok(*self.value(Target::find_estimated(&self.model, name)?))
    }

    /// The estimates of the free continuous parameters, in the order of [`Model::names`].
    pub fn theta(&self) -> &[f64] {
        self.found.theta.get_or_init(|| self.free().map(|free| self.point()[free]).collect())
    }

    pub(crate) fn optimum(&self) -> &Optimum {
        &self.found.optimum
    }

    pub(crate) fn point(&self) -> &[f64] {
        &self.found.optimum.point
    }

    pub(crate) fn options(&self) -> &Options {
        &self.found.options
    }

    pub(crate) fn evaluator(&self) -> Evaluator<'a> {
        self.model.evaluator(self.options().settings())
    }

    /// The free continuous coordinates.
    pub(crate) fn free(&self) -> impl Iterator<Item = usize> {
        let coordinates = self.model.coordinates();
        (0..coordinates.len()).filter(|&index| coordinates[index].state == State::Free)
    }

    pub(crate) fn value(&self, target: Target) -> &f64 {
        match target {
            Target::Coordinate(coordinate) => &self.point()[coordinate],
            Target::Report { report, row } => &self.report_values(report)[row],
        }
    }

    /// A report on each of its rows.
    pub(super) fn report_values(&self, report: usize) -> &[f64] {
        let empty = || vec![OnceLock::new(); self.model.plan().reports.len()];
        kept::<Vec<f64>>(&self.found.reports.get_or_init(empty)[report], || {
            let mut values = Vec::new();
            self.evaluator().rows(
                Rowwise::Report(report),
                self.point(),
                Order::Value,
                &mut |block| {
                    values.extend_from_slice(block.values);
                },
            );
            values
        })
    }

    /// Refuses `what` on a fit with sandwich errors, which distrusts the likelihood's curvature.
    pub(super) fn check_not_robust(&self, what: &str, instead: &str) -> Result<()> {
        if !self.is_robust() {
            return Ok(());
        }
        Err(Error::usage(format!(
            "{what} trusts the likelihood, which a robust fit does not; use `{instead}`"
        )))
    }
}

impl Index<&str> for Fit<'_> {
    type Output = f64;

    /// # Panics
    /// Where [`Fit::estimate`] fails, as on an unknown name.
    #[track_caller]
    fn index(&self, name: &str) -> &f64 {
        match Target::find_estimated(&self.model, name) {
            Ok(target) => self.value(target),
            Err(error) => panic!("{error}"),
        }
    }
}

impl fmt::Debug for Fit<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let estimates = self.point().iter().enumerate();
        let estimates: Vec<_> = estimates.map(|(at, value)| (self.model.name(at), value)).collect();
        f.debug_struct("Fit")
            .field("estimates", &estimates)
            .field("log_posterior", &self.log_posterior())
            .finish_non_exhaustive()
    }
}

impl Error {
    /// The better fit that an error of kind `BetterOptimum` carries. Carry on with that one.
    pub fn better_fit(&self) -> Option<&Fit<'static>> {
        self.attachment()
    }
}
