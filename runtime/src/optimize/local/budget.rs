//! The user's limits on evaluations and time.

use std::time::{Duration, Instant};

use crate::progress::Progress;
use crate::{Error, ErrorKind, Options, Result};

/// Counts evaluations against the limits of one fit.
pub(crate) struct Budget {
    pub evaluations: usize,
    most_evaluations: usize,
    /// When the work began, and how long it may take.
    time: Option<(Instant, Duration)>,
    is_spent: bool,
    /// The bar that evaluations advance, where no larger piece of work has its own.
    pub progress: Option<Progress>,
}

impl Budget {
    pub fn new(options: &Options) -> Self {
        Self {
            evaluations: 0,
            most_evaluations: options.max_evaluations.unwrap_or(usize::MAX),
            time: options.time_limit.map(|limit| (Instant::now(), limit)),
            is_spent: false,
            progress: None,
        }
    }

    /// Begins another piece of work under the same limits.
    pub fn renew(&mut self) {
        (self.evaluations, self.is_spent) = (0, false);
        self.time = self.time.map(|(_, limit)| (Instant::now(), limit));
    }

    /// Pays for one evaluation, if the limits allow it.
    pub fn spend(&mut self) -> bool {
        self.progress.iter().for_each(Progress::step);
        self.is_spent |= self.evaluations >= self.most_evaluations
            || self.time.is_some_and(|(began, limit)| began.elapsed() >= limit);
        self.evaluations += usize::from(!self.is_spent);
        !self.is_spent
    }

    /// Whether an evaluation has been refused.
    pub fn is_spent(&self) -> bool {
        self.is_spent
    }

    /// Fails if an evaluation has been refused.
    pub fn check(&self) -> Result<()> {
        if !self.is_spent {
            return Ok(());
        }
        let (limit, option) = match self.time {
            Some((_, limit)) if self.evaluations < self.most_evaluations => {
                (format!("{limit:?}"), "time_limit")
            }
            _ => (format!("{} evaluations", self.most_evaluations), "max_evaluations"),
        };
        let message = format!("the fit did not finish within {limit}; raise `Options::{option}`");
        Err(Error::new(ErrorKind::NotConverged, message))
    }
}
