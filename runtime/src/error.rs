//! The one error type.

use std::any::Any;
use std::fmt;
use std::sync::Arc;

/// The result of any call that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong, for a program to match on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The data are missing, unreadable, or impossible under the model.
    Data,
    /// A call that cannot be answered as asked, such as one with an unknown name.
    Usage,
    /// The search ended at a point that is not an optimum, or ran out of evaluations or time.
    NotConverged,
    /// The likelihood keeps rising as a parameter runs away, as under separation.
    NoFiniteOptimum,
    /// The data cannot tell some parameters apart: the optimum is a flat ridge.
    NotIdentified,
    /// Later work found a better optimum than the fit, and the error carries it.
    BetterOptimum,
    /// The input is past one of the stated limits.
    Limit,
    /// A file could not be written.
    Io,
}

/// An error, whose message names the cause and, where there is one, the cure.
#[derive(Clone)]
pub struct Error {
    kind: ErrorKind,
    message: String,
    /// What a layer above this one attaches for the caller, such as a better fit.
    attachment: Option<Arc<dyn Any + Send + Sync>>,
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into(), attachment: None }
    }

    pub(crate) fn data(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Data, message)
    }

    pub(crate) fn usage(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Usage, message)
    }

    /// "unknown {what} `name`", with the nearest of the `known` names.
    pub(crate) fn unknown<S: AsRef<str>>(
        kind: ErrorKind,
        what: &str,
        name: &str,
        known: impl IntoIterator<Item = S>,
    ) -> Self {
        let wanted = name.to_lowercase();
        let likeness = |known: &S| {
            strsim::normalized_damerau_levenshtein(&wanted, &known.as_ref().to_lowercase())
        };
        let mut known: Vec<S> = known.into_iter().collect();
        known.sort_by(|a, b| likeness(b).total_cmp(&likeness(a)));
        let hint = known.split_first().map(|(nearest, others)| {
            let mut hint = format!("; the nearest is `{}`", nearest.as_ref());
            // With no close match it was no slip of the finger, so more names help.
            if likeness(nearest) < 0.3 && !others.is_empty() {
                let listed: Vec<&str> = others.iter().take(7).map(AsRef::as_ref).collect();
                hint += &format!(", and others are `{}`", listed.join("`, `"));
            }
            hint
        });
        Self::new(kind, format!("unknown {what} `{name}`{}", hint.unwrap_or_default()))
    }

    pub(crate) fn attach(self, attachment: impl Any + Send + Sync) -> Self {
        Self { attachment: Some(Arc::new(attachment)), ..self }
    }

    pub(crate) fn attachment<T: Any>(&self) -> Option<&T> {
        self.attachment.as_ref()?.downcast_ref()
    }

    /// What went wrong, for a program to match on.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

/// `main` and `unwrap` print this form, so it too reads as a sentence.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}: {}", self.kind, self.message)
    }
}

impl std::error::Error for Error {}
