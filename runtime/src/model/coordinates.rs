//! The entries of a point, with their bounds and starts.

use wilks_plan::{Baseline, Shape};

use super::binding::Binding;
use crate::{Error, ErrorKind, Result};

/// One entry of a *point*: a scalar parameter, or an element of a vector. A point has every
/// coordinate, in declared order, with integers, baselines and fixed parameters among them.
#[derive(Clone, Debug)]
pub(crate) struct Coordinate {
    /// Its declaration, in `plan.parameters`.
    pub parameter: usize,
    /// Its least value, from the declaration and from any support edge. Included; may be −∞.
    pub lower: f64,
    pub upper: f64,
    /// The user's start.
    pub start: Option<f64>,
    pub state: State,
}

/// Whether, and how, a fit may move a coordinate.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum State {
    Free,
    /// Free, over the integers from `lower` to `upper`.
    Integer,
    /// Held by `fix`.
    Fixed(f64),
    /// Held at 0.
    Baseline,
    /// No term that still counts uses it, as after `without_priors`. Give it any value.
    Unused,
}

impl Coordinate {
    /// Refuses a start or fixed value, called `what`, that it cannot take.
    pub(super) fn admit(&self, name: &str, what: &str, value: f64, is_integer: bool) -> Result<()> {
        let Self { lower, upper, .. } = self;
        if !(*lower..=*upper).contains(&value) {
            Err(Error::usage(format!(
                "the {what} of `{name}`, {value}, is outside its range, {lower} to {upper}"
            )))
        } else if is_integer && value.fract() != 0.0 {
            Err(Error::usage(format!("the {what} of `{name}`, {value}, is not an integer")))
        } else {
            Ok(())
        }
    }
}

/// The coordinates as they are declared.
pub(super) fn declared(binding: &Binding) -> Result<Vec<Coordinate>> {
    let mut coordinates = Vec::with_capacity(binding.offsets[binding.plan.parameters.len()]);
    for (parameter, declared) in binding.plan.parameters.iter().enumerate() {
        let (name, is_integer) = (&declared.name, declared.shape == Shape::Integer);
        let (mut lower, mut upper) =
            (binding.constants[declared.lower], binding.constants[declared.upper]);
        if is_integer {
            (lower, upper) = (lower.ceil(), upper.floor());
        }
        if !(lower < upper || is_integer && lower == upper) {
            return Err(Error::data(format!(
                "the range of `{name}`, {lower} to {upper}, is empty"
            )));
        }
        let start = declared.start.map(|start| binding.constants[start]);
        let state = if is_integer { State::Integer } else { State::Free };
        let coordinate = Coordinate { parameter, lower, upper, start, state };
        if let Some(start) = start {
            coordinate.admit(name, "start", start, is_integer)?;
        }
        let first = coordinates.len();
        coordinates.resize(binding.offsets[parameter + 1], coordinate);

        if let Shape::Vector { data, baseline: Some(baseline) } = &declared.shape {
            let levels = binding.items[*data].elements().0.unwrap_or_default();
            let at = match baseline {
                Baseline::First => 0,
                Baseline::Named(level) => {
                    levels.iter().position(|known| known == level).ok_or_else(|| {
                        Error::unknown(
                            ErrorKind::Data,
                            &format!("baseline of `{name}`,"),
                            level,
                            levels,
                        )
                    })?
                }
            };
            if let Some(held) = coordinates.get_mut(first + at) {
                *held = Coordinate {
                    parameter,
                    lower: 0.0,
                    upper: 0.0,
                    start: None,
                    state: State::Baseline,
                };
            }
        }
    }
    Ok(coordinates)
}
