//! A progress bar that appears only on long work.

#[cfg(feature = "progress")]
pub(crate) use shown::Progress;

#[cfg(feature = "progress")]
mod shown {
    use std::io::IsTerminal;
    use std::sync::OnceLock;
    use std::sync::atomic::{AtomicU64, Ordering};
    use std::time::{Duration, Instant};

    use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

    /// How long work runs before it gets a bar.
    const PATIENCE: Duration = Duration::from_secs(1);

    /// Counts steps of work from any thread. Until the bar is due, a step costs one look at the
    /// clock. The bar is drawn only if stderr is a terminal, and is cleared on drop.
    pub(crate) struct Progress {
        label: &'static str,
        total: Option<usize>,
        /// `None` if the bar is switched off.
        started: Option<Instant>,
        done: AtomicU64,
        bar: OnceLock<Option<ProgressBar>>,
    }

    impl Progress {
        /// Work of `total` steps, if that is known.
        pub fn new(label: &'static str, total: Option<usize>, enabled: bool) -> Self {
            let started = enabled.then(Instant::now);
            Self { label, total, started, done: AtomicU64::new(0), bar: OnceLock::new() }
        }

        /// Counts one step.
        pub fn step(&self) {
            let Some(started) = self.started else { return };
            let done = self.done.fetch_add(1, Ordering::Relaxed) + 1;
            if started.elapsed() >= PATIENCE
                && let Some(bar) = self.bar.get_or_init(|| self.open(started))
            {
                bar.set_position(done);
            }
        }

        fn open(&self, started: Instant) -> Option<ProgressBar> {
            if !std::io::stderr().is_terminal() {
                return None;
            }
            let (bar, template) = match self.total {
                Some(total) => {
                    (ProgressBar::new(total as u64), "{msg} {wide_bar} {pos}/{len}, {elapsed}")
                }
                None => (ProgressBar::no_length(), "{msg} {spinner} step {pos}, {elapsed}"),
            };
            let bar = bar.with_style(ProgressStyle::with_template(template).ok()?);
            let bar = bar.with_message(self.label).with_elapsed(started.elapsed());
            Some(bar.with_finish(ProgressFinish::AndClear))
        }
    }
}

/// Without the `progress` feature, steps go uncounted.
#[cfg(not(feature = "progress"))]
pub(crate) struct Progress;

#[cfg(not(feature = "progress"))]
impl Progress {
    pub fn new(_label: &'static str, _total: Option<usize>, _enabled: bool) -> Self {
        Self
    }

    pub fn step(&self) {}
}
