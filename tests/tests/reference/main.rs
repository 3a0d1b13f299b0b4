//! The reference corpus in `../shared/reference`: answers from R's packages and from mpmath.

mod case;
mod censored;
mod distributions;
mod regressions;
mod special;
mod structured;

use std::path::{Path, PathBuf};

fn corpus(file: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared/reference").join(file)
}
