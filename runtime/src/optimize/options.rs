//! The user's limits and choices for a fit.

use std::time::Duration;

use crate::model::Settings;
use crate::{Error, ErrorKind, Result};

/// Limits and choices for `Model::fit_with`. A `Fit` keeps them for its intervals and resampling.
///
/// ```
/// use std::time::Duration;
///
/// let options = wilks::Options::default().time_limit(Duration::from_secs(5)).threads(1);
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Options {
    pub(crate) max_evaluations: Option<usize>,
    pub(crate) time_limit: Option<Duration>,
    pub(crate) threads: Option<usize>,
    pub(crate) starts: Option<usize>,
    pub(crate) progress: bool,
    ode_tolerance: f64,
    ode_steps: usize,
}

impl Default for Options {
    fn default() -> Self {
        let Settings { ode_tolerance, ode_steps, .. } = Settings::default();
        Self {
            max_evaluations: None,
            time_limit: None,
            threads: None,
            starts: None,
            progress: true,
            ode_tolerance,
            ode_steps,
        }
    }
}

impl Options {
    /// The default options.
    pub fn new() -> Self {
        Self::default()
    }

    /// The most evaluations of the likelihood in one fit, over all its starts. A fit that needs
    /// more fails with `NotConverged`. By default only the steps from each start are limited.
    #[must_use]
    pub fn max_evaluations(self, evaluations: usize) -> Self {
        Self { max_evaluations: Some(evaluations), ..self }
    }

    /// The longest that one fit may take, checked between evaluations. A fit that needs longer
    /// fails with `NotConverged`. By default there is no limit.
    #[must_use]
    pub fn time_limit(self, limit: Duration) -> Self {
        Self { time_limit: Some(limit), ..self }
    }

    /// The number of threads. With 1, all work stays on the calling thread. By default, or with 0,
    /// large work uses the current rayon pool. The results are the same bits either way.
    #[must_use]
    pub fn threads(self, threads: usize) -> Self {
        Self { threads: (threads > 0).then_some(threads), ..self }
    }

    /// The number of starting points, each followed to its end. By default a model that can have
    /// only one optimum gets one start, and others get more for as long as their starts disagree.
    #[must_use]
    pub fn starts(self, starts: usize) -> Self {
        Self { starts: Some(starts), ..self }
    }

    /// Whether long work shows a progress bar when stderr is a terminal. It does by default.
    #[must_use]
    pub fn progress(self, progress: bool) -> Self {
        Self { progress, ..self }
    }

    /// The relative tolerance for differential equations, from 1e-14 to 1e-3. The default is 1e-9.
    #[must_use]
    pub fn ode_tolerance(self, ode_tolerance: f64) -> Self {
        Self { ode_tolerance, ..self }
    }

    /// The most steps in one solve of the differential equations. The default is 20,000.
    #[must_use]
    pub fn ode_steps(self, ode_steps: usize) -> Self {
        Self { ode_steps, ..self }
    }

    /// Whether work may use rayon.
    pub(crate) fn is_parallel(&self) -> bool {
        self.threads != Some(1)
    }

    pub(crate) fn settings(&self) -> Settings {
        let Self { ode_tolerance, ode_steps, .. } = *self;
        Settings { parallel: self.is_parallel(), ode_tolerance, ode_steps }
    }

    /// Runs `work` where rayon has the number of threads asked for.
    pub(crate) fn install<T: Send>(&self, work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
        match self.threads {
            Some(threads) if threads > 1 && threads != rayon::current_num_threads() => {
                let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
                let refusal = |cause| format!("cannot start {threads} threads: {cause}; use fewer");
                pool.map_err(|cause| Error::new(ErrorKind::Limit, refusal(cause)))?.install(work)
            }
            _ => work(),
        }
    }

    /// Refuses choices under which no fit is possible.
    pub(super) fn check(&self) -> Result<()> {
        const MOST_THREADS: usize = 1024;
        let problem = if self.starts == Some(0) {
            "`starts` is 0; a fit needs at least 1".to_owned()
        } else if self.ode_steps == 0 {
            "`ode_steps` is 0; a solve needs at least 1".to_owned()
        } else if !(1e-14..=1e-3).contains(&self.ode_tolerance) {
            format!("`ode_tolerance` is {}; give a value from 1e-14 to 1e-3", self.ode_tolerance)
        } else if let Some(threads @ MOST_THREADS..) = self.threads.map(|threads| threads - 1) {
            format!("`threads` is {}; give at most {MOST_THREADS}", threads + 1)
        } else {
            return Ok(());
        };
        Err(Error::usage(problem))
    }
}
