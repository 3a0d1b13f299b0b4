//! Recipes for starting values.

use super::Builder;
use crate::lower::Lowered;

pub fn plan(_model: &Lowered, _builder: &mut Builder) -> wilks_plan::Starts {
    wilks_plan::Starts::default()
}
