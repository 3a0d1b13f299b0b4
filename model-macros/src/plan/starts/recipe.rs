//! The steps so far, and which parameters they have set.

use std::collections::HashMap;

use wilks_plan::{Level, Program, Regression, Shape, StartStep, Starts};

use super::algebra::{LinearForm, node_of, uses};
use crate::families::Summary;
use crate::graph::{Node, Rows};
use crate::lower::Lowered;
use crate::plan::builder::Builder;
use crate::plan::ode::readings;
use crate::plan::schedule::{Style, schedule};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Progress {
    Unknown,
    /// Fitted, but free to take up a change of level.
    Provisional,
    Known,
}

/// The rows that the steps look at.
#[derive(Clone, Copy)]
pub struct Focus {
    pub rows: Option<Rows>,
    /// 0 on the rows that play no part.
    pub weight: Node,
    /// A typical value of the response.
    pub value: Node,
    /// 1 where the response has no upper end.
    pub is_open: Node,
    /// 0, or the seed by which a linear trend picks a few rows to pass through.
    pub seed: Node,
}

impl Focus {
    /// Every row, with this as the response.
    pub fn on(value: Node) -> Self {
        let zero = Node::from(0.0);
        Self { rows: value.rows(), weight: 1.0.into(), value, is_open: zero, seed: zero }
    }
}

/// How much is left to chance, which sets the size of the search.
#[derive(Default)]
pub struct Doubts {
    /// The parameters that were given only an order of magnitude.
    pub guesses: usize,
    /// The boundaries between a mixture's arms.
    pub cuts: usize,
    /// Whether a frequency is among the guesses.
    pub is_periodic: bool,
}

pub struct Recipe<'a> {
    pub model: &'a Lowered,
    pub builder: &'a mut Builder,
    pub starts: Starts,
    pub progress: Vec<Progress>,
    pub focus: Focus,
    pub doubts: Doubts,
    /// How many guesses each expression has given its scale to.
    pub uses_as_scale: HashMap<Node, u32>,
    /// The first slot of each description that no parameter can change.
    described: HashMap<Vec<Node>, usize>,
}

impl<'a> Recipe<'a> {
    pub fn new(model: &'a Lowered, builder: &'a mut Builder) -> Self {
        // The optimiser tries every value of an integer.
        let progress = model.parameters.iter().map(|parameter| match parameter.shape {
            Shape::Integer => Progress::Known,
            _ => Progress::Unknown,
        });
        Self {
            model,
            builder,
            starts: Starts::default(),
            progress: progress.collect(),
            focus: Focus::on(0.0.into()),
            doubts: Doubts::default(),
            uses_as_scale: HashMap::new(),
            described: HashMap::new(),
        }
    }

    pub fn is_open(&self, parameter: usize) -> bool {
        self.progress[parameter] != Progress::Known
    }

    pub fn is_known(&self, node: Node) -> bool {
        !uses(node, &|parameter| self.is_open(parameter))
    }

    /// The parameters in `node` that are yet to be set.
    pub fn unknowns(&self, node: Node) -> Vec<usize> {
        node.parameters().into_iter().filter(|&parameter| self.is_open(parameter)).collect()
    }

    /// Runs `work` on other rows, or with other weights.
    pub fn focused<T>(&mut self, focus: Focus, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.focus, focus);
        let result = work(self);
        self.focus = outer;
        result
    }

    /// Gives every element of `parameter` a scalar `value`.
    pub fn set(&mut self, parameter: usize, value: Node) {
        let declared = &self.model.parameters[parameter];
        let is_unbounded = declared.lower.is(f64::NEG_INFINITY) && declared.upper.is(f64::INFINITY);
        let is_default =
            value.is(0.0) && is_unbounded && self.progress[parameter] == Progress::Unknown;
        if !is_default {
            let program = self.program(&[value]);
            self.starts.steps.push(StartStep::Set { parameter, program });
        }
        self.progress[parameter] = Progress::Known;
    }

    /// Moves the coefficients of `form` so as to take up `residual`.
    pub fn regress(&mut self, form: &LinearForm, residual: Node, level: Level, seed: Node) {
        for (coefficient, _) in form {
            if self.progress[coefficient.parameter()] == Progress::Unknown {
                self.set(coefficient.parameter(), 0.0.into());
            }
            self.progress[coefficient.parameter()] = Progress::Known;
        }
        let Some(rows) = residual.rows() else { return };
        let mut outputs = vec![self.weight_on(rows), residual, seed];
        outputs.extend(form.iter().map(|&(_, multiplier)| multiplier));
        let regression = Regression {
            program: self.program(&outputs),
            rows: self.builder.row_set(rows),
            inputs: form.iter().map(|&(own, _)| self.builder.input(node_of(own))).collect(),
            level,
        };
        self.starts.steps.push(StartStep::Regress(regression));
    }

    pub fn new_draw(&mut self) -> Node {
        self.starts.draws.push(self.starts.slots);
        self.starts.slots += 1;
        Node::argument(self.starts.slots - 1, None)
    }

    pub fn description(&mut self, x: Node, levels: &[Node]) -> Summary {
        let Some(rows) = x.rows() else {
            let sd = x.equal(0.0).select(1.0, 0.5 * x.magnitude());
            let quantiles = vec![x; levels.len()];
            return Summary { count: 1.0.into(), mean: x, sd, least: x, greatest: x, quantiles };
        };
        let outputs = [&[self.weight_on(rows), x], levels].concat();
        let slot = self.described.get(&outputs).copied().unwrap_or_else(|| {
            let (slot, is_data) = (self.starts.slots, outputs.iter().all(|node| node.is_data()));
            self.starts.slots += StartStep::STATISTICS + levels.len();
            let (program, rows) = (self.program(&outputs), self.builder.row_set(rows));
            self.starts.steps.push(StartStep::Describe { rows, program, slot, is_data });
            self.described.extend(
                outputs.iter().all(|node| !node.uses_continuous()).then_some((outputs, slot)),
            );
            slot
        });
        let at = |offset| Node::argument(slot + offset, None);
        let [count, mean, sd, least, greatest] = std::array::from_fn(at);
        let quantiles = (0..levels.len()).map(|level| at(StartStep::STATISTICS + level)).collect();
        Summary { count, mean, sd, least, greatest, quantiles }
    }

    fn program(&mut self, outputs: &[Node]) -> Program {
        // Only a recipe that is run for many candidates repays compiling.
        let style = Style { statistics: &[], fused: !self.starts.unimodal };
        schedule(self.builder, &readings(outputs), &style)
    }

    fn weight_on(&self, rows: Rows) -> Node {
        let is_in_focus = self.focus.rows.is_some_and(|own| own.canonical() == rows.canonical());
        if is_in_focus { self.focus.weight } else { 1.0.into() }
    }
}
