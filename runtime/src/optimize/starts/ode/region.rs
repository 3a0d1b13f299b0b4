//! The box of likely parameters, on a scale where each is free and a unit is a large move.

use nalgebra::{DMatrix, DVector};
use wilks_plan::{Load, Ode, Program};

use crate::model::Model;
use crate::optimize::starts::bounds::Bounds;
use crate::program::run_scalar;

/// Half the width of the box, in logs: a factor of 8 each way.
const SPREAD: f64 = 2.1;

/// An initial value may be this far below a state's size, in logs: one case in ten million.
const SEED_DEPTH: f64 = 16.0;

/// One free parameter.
pub(super) struct Axis {
    pub coordinate: usize,
    lower: f64,
    upper: f64,
    /// For a parameter that has no bound and is no log, the size below which the axis is linear.
    unit: Option<f64>,
    pub centre: f64,
    pub spread: f64,
}

impl Axis {
    /// The parameter at a position on the axis.
    pub fn value(&self, position: f64) -> f64 {
        match (self.lower.is_finite(), self.upper.is_finite()) {
            (true, true) => self.lower + (self.upper - self.lower) / (1.0 + (-position).exp()),
            (true, false) => self.lower + position.exp(),
            (false, true) => self.upper - position.exp(),
            (false, false) => self.unit.map_or(position, |unit| unit * position.sinh()),
        }
    }

    /// The derivative of [`Axis::value`].
    pub fn slope(&self, position: f64) -> f64 {
        match (self.lower.is_finite(), self.upper.is_finite()) {
            (true, true) => (self.upper - self.lower) / (2.0 + 2.0 * position.cosh()),
            (true, false) => position.exp(),
            (false, true) => -position.exp(),
            (false, false) => self.unit.map_or(1.0, |unit| unit * position.cosh()),
        }
    }

    /// The position of a value, which is not finite unless it is inside the bounds.
    fn position(&self, value: f64) -> f64 {
        match (self.lower.is_finite(), self.upper.is_finite()) {
            (true, true) => ((value - self.lower) / (self.upper - value)).ln(),
            (true, false) => (value - self.lower).ln(),
            (false, true) => (self.upper - value).ln(),
            (false, false) => self.unit.map_or(value, |unit| (value / unit).asinh()),
        }
    }
}

/// The axes of the free parameters that shape the fitted curves. `base` gives the held ones.
pub(super) fn axes(model: &Model, ode: &Ode, bounds: &Bounds, base: &[f64]) -> Vec<Axis> {
    let mut axes = Vec::new();
    let free: Vec<_> = (ode.guide.unknowns.iter())
        .map(|unknown| (unknown, model.span(unknown.parameter).start))
        .filter(|&(_, coordinate)| bounds.is_free(coordinate))
        .collect();
    let parameters: Vec<usize> = free.iter().map(|(unknown, _)| unknown.parameter).collect();
    for (&(unknown, coordinate), &size) in free.iter().zip(&sizes(model, ode, base, &parameters)) {
        let [lower, upper] = bounds.ends(coordinate);
        let (centre, spread) = (0.0, if unknown.is_seed { 0.5 * SEED_DEPTH } else { SPREAD });
        let size = size - if unknown.is_seed { spread } else { 0.0 };
        let mut axis = Axis { coordinate, lower, upper, unit: None, centre, spread };
        if lower.is_finite() || upper.is_finite() {
            let value = if unknown.is_log { size } else { size.exp() };
            let inside = [value, -value].map(|value| axis.position(value));
            let scale = if lower.is_finite() && upper.is_finite() { 0.0 } else { size };
            axis.centre = inside.into_iter().find(|at| at.is_finite()).unwrap_or(scale);
        } else if unknown.is_log {
            axis.centre = size;
        } else {
            (axis.unit, axis.centre) = (Some((size - spread).exp()), spread + 2.0_f64.ln());
        }
        axes.push(axis);
    }
    axes
}

/// The log of the size of each of `parameters`, from the guide's balances.
fn sizes(model: &Model, ode: &Ode, base: &[f64], parameters: &[usize]) -> DVector<f64> {
    let run = |program: &Program, arguments: [f64; 2], raised: Option<usize>| {
        let mut outputs = Vec::new();
        let load = |load| match load {
            Load::Number(number) => number,
            Load::Constant(constant) => model.constant(constant),
            Load::Argument(position) => arguments[position],
            Load::Parameter(own) if parameters.contains(&own) => f64::from(raised == Some(own)),
            Load::Parameter(own) => {
                let held = base[model.span(own).start];
                let mut unknowns = ode.guide.unknowns.iter();
                let is_log = unknowns.any(|unknown| unknown.parameter == own && unknown.is_log);
                if is_log { held } else { held.abs().ln() }
            }
            _ => 0.0,
        };
        run_scalar(program, load, &mut outputs);
        outputs
    };
    let greatest = |values: &mut dyn Iterator<Item = f64>| {
        values.filter(|value| value.is_finite()).reduce(f64::max)
    };
    let start = run(&ode.times, [0.0; 2], None)[0];
    let mut times = ode.readings.iter().flat_map(|reading| model.column(reading.time)).copied();
    let span =
        greatest(&mut times).filter(|&end| end > start).map_or(0.0, |end| (end - start).ln());
    let state = greatest(&mut run(&ode.guide.sizes, [0.0, span], None).into_iter()).unwrap_or(0.0);

    // A balance with a factor of 0 says nothing, and a parameter in no balance is about 1.
    let balances = |raised| DVector::from(run(&ode.guide.balances, [state, span], raised));
    let finite = |value: f64| if value.is_finite() { value } else { 0.0 };
    let offsets = balances(None);
    let mut slopes = DMatrix::zeros(offsets.len(), parameters.len());
    for (column, &parameter) in parameters.iter().enumerate() {
        slopes.set_column(column, &(balances(Some(parameter)) - &offsets).map(finite));
    }
    let normal =
        slopes.tr_mul(&slopes) + DMatrix::identity(parameters.len(), parameters.len()) * 1e-3;
    let targets = -slopes.tr_mul(&offsets.map(finite));
    normal.cholesky().map_or(DVector::zeros(parameters.len()), |factor| factor.solve(&targets))
}
