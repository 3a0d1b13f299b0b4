//! A slice that is borrowed or jointly owned, and so cheap to clone.

use std::ops::{Deref, Range};
use std::sync::Arc;

#[derive(Clone, Debug)]
pub(crate) enum Shared<'a, T> {
    Borrowed(&'a [T]),
    Owned(Arc<Vec<T>>),
    /// A stretch of an owned buffer: one column of a matrix that was moved in.
    Part(Arc<Vec<T>>, Range<usize>),
}

impl<T: Clone> Shared<'_, T> {
    /// Copies the slice if it is borrowed.
    pub(crate) fn into_owned(self) -> Shared<'static, T> {
        match self {
            Self::Borrowed(slice) => slice.to_vec().into(),
            Self::Owned(buffer) => Shared::Owned(buffer),
            Self::Part(buffer, range) => Shared::Part(buffer, range),
        }
    }
}

impl<T> From<Vec<T>> for Shared<'_, T> {
    fn from(values: Vec<T>) -> Self {
        Self::Owned(Arc::new(values))
    }
}

impl<T> Deref for Shared<'_, T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        match self {
            Self::Borrowed(slice) => slice,
            Self::Owned(buffer) => buffer,
            Self::Part(buffer, range) => &buffer[range.clone()],
        }
    }
}
