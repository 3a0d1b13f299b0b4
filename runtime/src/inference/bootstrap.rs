//! Refits on resampled observations.

use std::sync::Arc;

use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;
use rayon::prelude::*;

use super::reference::check_level;
use super::resample::Resampler;
use super::{Fit, Interval, IntervalMethod};
use crate::optimize::{Refitter, Status, Target};
use crate::progress::Progress;
use crate::{Error, ErrorKind, Result};

/// The most estimates that one bootstrap keeps, which then take 800 MB.
const MOST_ESTIMATES: usize = 100_000_000;

/// The most replicates, which is far more than any percentile needs.
const MOST_REPLICATES: usize = 10_000_000;

/// The replicates in a run, which share a stream of random numbers and their working memory.
const RUN: usize = 10;

/// How many runs there are between gatherings, which bounds the memory in flight.
const ROUND: usize = 512;

/// The estimates from refits on resampled observations. It prints as a table.
#[derive(Clone, Debug)]
pub struct Bootstrap<'a> {
    fit: Fit<'a>,
    /// The point of each refit that succeeded, end to end.
    points: Arc<Vec<f64>>,
    replicates: usize,
    failures: usize,
    first_failure: Option<Error>,
}

impl<'a> Fit<'a> {
    /// Refits the model on `replicates` resamples of its observations, in parallel. A seed gives
    /// the same answer on any number of threads.
    ///
    /// A row of weight w is w observations. Statements on the same rows are resampled together,
    /// and each set of rows apart. After [`Fit::clustered`], whole clusters are resampled.
    ///
    /// # Errors
    /// `Usage` for fewer than 2 replicates, or where [`Fit::robust`] is refused. `Limit` past 10
    /// million replicates or 100 million estimates. A refit's own error, if fewer than 2 succeed.
    pub fn bootstrap(&self, replicates: usize, seed: u64) -> Result<Bootstrap<'a>> {
        check_replicates(replicates, self.point().len())?;
        let strata = self.sample("bootstrap")?;
        let clusters = self.sandwich.as_ref().and_then(|sandwich| sandwich.clusters.as_ref());
        let resampler = Resampler::new(&strata, clusters, self.model.plan().terms.len());
        let progress = Progress::new("bootstrap", Some(replicates), self.options().progress);
        let serial = self.options().clone().threads(1).progress(false);
        let run = |(count, mut random): (usize, Xoshiro256PlusPlus)| {
            let mut refitter = Refitter::new(&self.model, self.optimum(), &serial);
            let replicate = |_| {
                progress.step();
                refitter
                    .refit(&self.model.reweighted(resampler.draw(&mut random)).with_own_ranges())
            };
            (0..count).map(replicate).collect::<Vec<_>>()
        };

        // Each run has a stream of its own, 2¹²⁸ draws after the one before.
        let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
        let mut runs = (0..replicates).step_by(RUN).map(|first| {
            random.jump();
            (RUN.min(replicates - first), random.clone())
        });
        let (mut points, mut failures, mut first_failure) = (Vec::new(), 0, None);
        self.options().install(|| {
            while runs.len() > 0 {
                let round: Vec<_> = runs.by_ref().take(ROUND).collect();
                let results: Vec<_> = match self.options().is_parallel() {
                    true => round.into_par_iter().with_max_len(1).map(run).collect(),
                    false => round.into_iter().map(run).collect(),
                };
                for result in results.into_iter().flatten() {
                    match result {
                        Ok(point) => points.extend(point),
                        Err(error) => {
                            failures += 1;
                            first_failure.get_or_insert(error);
                        }
                    }
                }
            }
            Ok(())
        })?;
        if let Some(error) = first_failure.as_ref().filter(|_| replicates - failures < 2) {
            let message =
                format!("{failures} of {replicates} refits failed, the first because {error}");
            return Err(Error::new(error.kind(), message));
        }
        let points = Arc::new(points);
        Ok(Bootstrap { fit: self.clone(), points, replicates, failures, first_failure })
    }
}

fn check_replicates(replicates: usize, coordinates: usize) -> Result<()> {
    let most = MOST_REPLICATES.min(MOST_ESTIMATES / coordinates.max(1));
    if replicates < 2 {
        let message =
            format!("a bootstrap needs at least 2 replicates, not {replicates}; try 1000");
        Err(Error::usage(message))
    } else if replicates > most {
        let message =
            format!("{replicates} replicates are past this model's limit; use at most {most}");
        Err(Error::new(ErrorKind::Limit, message))
    } else {
        Ok(())
    }
}

impl<'a> Bootstrap<'a> {
    /// The fit that was resampled.
    pub fn fit(&self) -> &Fit<'a> {
        &self.fit
    }

    /// The same bootstrap, with a model that owns its data.
    pub fn into_owned(self) -> Bootstrap<'static> {
        let Self { fit, points, replicates, failures, first_failure } = self;
        Bootstrap { fit: fit.into_owned(), points, replicates, failures, first_failure }
    }

    /// The number of resamples, those that failed included.
    pub fn replicates(&self) -> usize {
        self.replicates
    }

    /// The number of refits that failed, as under separation. They are left out, so where there
    /// are many, the errors and intervals are too narrow.
    pub fn failures(&self) -> usize {
        self.failures
    }

    /// Why the first of the failed refits failed.
    pub fn first_failure(&self) -> Option<&Error> {
        self.first_failure.as_ref()
    }

    /// The value of any name in each refit that succeeded. A report uses the original data.
    ///
    /// # Errors
    /// As for [`Fit::estimate`].
    pub fn values(&self, name: &str) -> Result<Vec<f64>> {
        Ok(self.values_of(Target::find_estimated(self.fit.model(), name)?))
    }

    /// The standard deviation of a name over the refits.
    ///
    /// # Errors
    /// `Usage` if the name is unknown, is not finite in some refit, or rests on its bound in all.
    pub fn se(&self, name: &str) -> Result<f64> {
        let values = self.values(name)?;
        check_all(&values, name, f64::is_finite, "is not finite", "use `interval`")?;
        self.check_not_pinned(name, &values)?;
        Ok(standard_deviation(&values))
    }

    /// The percentile interval of a name, between its order statistics of rank (m + 1)(1 ± level) / 2
    /// in m refits. An integer's ends are whole.
    ///
    /// # Errors
    /// `Usage` if the name is unknown or NaN in some refit, or `level` is not between 0 and 1.
    pub fn interval(&self, name: &str, level: f64) -> Result<Interval> {
        check_level(level)?;
        let target = Target::find_estimated(self.fit.model(), name)?;
        let values = self.values_of(target);
        check_all(&values, name, |value| !value.is_nan(), "is not a number", "check its formula")?;
        self.check_not_pinned(name, &values)?;
        let ends = self.percentiles(target, values, level);
        Ok(Interval::closed(ends, *self.fit.value(target), level, IntervalMethod::Bootstrap))
    }

    /// Whether a bound holds a parameter still in every refit, which would pass for certainty.
    pub(crate) fn is_pinned(&self, target: Target, values: &[f64]) -> bool {
        matches!(target, Target::Coordinate(at) if matches!(self.fit.status(at), Status::Bound(_) | Status::Edge))
            && values.iter().all(|&value| value == values[0])
    }

    fn check_not_pinned(&self, name: &str, values: &[f64]) -> Result<()> {
        if self.is_pinned(Target::find(self.fit.model(), name)?, values) {
            return Err(Error::usage(format!(
                "`{name}` rests on its bound in every refit, so they show nothing of its spread; use `Fit::interval`"
            )));
        }
        Ok(())
    }

    pub(crate) fn values_of(&self, target: Target) -> Vec<f64> {
        let mut evaluator = self.fit.evaluator();
        let points = self.points.chunks_exact(self.fit.point().len().max(1));
        points.map(|point| target.value_at(&mut evaluator, point)).collect()
    }

    pub(crate) fn percentiles(&self, target: Target, mut values: Vec<f64>, level: f64) -> [f64; 2] {
        values.sort_by(f64::total_cmp);
        let last = values.len() - 1;
        let rank = ((last + 2) as f64 * (1.0 - level) / 2.0 - 1.0).max(0.0);
        let (depth, share) = ((rank + 1e-9) as usize, (rank + 1e-9).fract());
        let is_whole = share < 1e-8 || self.fit.is_discrete(target);
        [(depth, depth + 1), (last - depth, last - depth - 1)].map(|(outer, inner)| {
            let (outer, inner) = (values[outer], values[inner]);
            if is_whole || (inner - outer).is_nan() || (inner - outer).is_infinite() {
                return outer;
            }
            outer + rank.fract() * (inner - outer)
        })
    }
}

fn check_all(
    values: &[f64],
    name: &str,
    holds: fn(f64) -> bool,
    fault: &str,
    cure: &str,
) -> Result<()> {
    match values.iter().filter(|&&value| !holds(value)).count() {
        0 => Ok(()),
        faults => Err(Error::usage(format!("`{name}` {fault} in {faults} of the refits; {cure}"))),
    }
}

/// With the divisor m − 1.
pub(crate) fn standard_deviation(values: &[f64]) -> f64 {
    statrs::statistics::Statistics::std_dev(values.iter().map(|value| value - values[0]))
}
