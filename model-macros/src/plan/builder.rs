//! The plan under construction: numbers for everything that programs read, and the work behind each.

use std::collections::HashMap;

use wilks_plan::{
    Derivation, Fold, Input, Load, Plan, Predictor, PredictorTerm, Program, Source, Total,
};

use super::formula::rowwise;
use super::fusion::Segment;
use super::schedule::{Style, schedule};
use crate::graph::{Kink, Node, Op, Rows};

/// Where a program gets a value that it does not compute.
#[derive(Clone, Copy)]
pub enum Leaf {
    Load(Load),
    Source(Source),
}

/// Grows a plan. Asking for a value's number adds the work that gives it, once.
#[derive(Default)]
pub struct Builder {
    pub plan: Plan,
    /// The loops to emit as Rust.
    pub segments: Vec<Segment>,
    /// The `Op::State` nodes, by number.
    pub readings: Vec<Node>,
    /// The kinks of the term in hand, by number. Any other is never rounded off.
    pub kinks: HashMap<Kink, usize>,
    row_sets: Vec<Rows>,
    constants: HashMap<Node, usize>,
    columns: HashMap<Node, usize>,
    predictors: HashMap<Node, usize>,
    totals: HashMap<Node, usize>,
}

/// The position of `item`, which is added if it is new.
pub fn position_or_push<T: PartialEq>(items: &mut Vec<T>, item: T) -> usize {
    items.iter().position(|known| *known == item).unwrap_or_else(|| {
        items.push(item);
        items.len() - 1
    })
}

impl Builder {
    pub fn new(data: &[wilks_plan::Data]) -> Self {
        let plan = Plan {
            data: data.to_vec(),
            columns: data.len(),
            constants: data.len(),
            ..Plan::default()
        };
        Self { plan, ..Self::default() }
    }

    /// A program that gives `outputs`, with no derivatives.
    pub fn program(&mut self, outputs: &[Node]) -> Program {
        schedule(self, outputs, &Style::default())
    }

    pub fn row_set(&mut self, rows: Rows) -> usize {
        let rows = rows.canonical();
        self.row_sets.iter_mut().for_each(|known| *known = known.canonical());
        let number = position_or_push(&mut self.row_sets, rows);
        self.plan.row_sets.resize_with(self.row_sets.len(), Default::default);
        self.plan.row_sets[number].members = rows.members();
        number
    }

    /// The constant that holds a scalar of data.
    pub fn constant(&mut self, value: Node) -> usize {
        let value = value.plain();
        if let Some(&constant) = self.constants.get(&value) {
            return constant;
        }
        let (rows, output) = match value.op() {
            Op::Scalar(data) => return data,
            Op::Level(data, name) => {
                let constant = self.new_constant(value);
                self.plan.derivations.push(Derivation::Level {
                    data,
                    name: name.to_string(),
                    constant,
                });
                return constant;
            }
            Op::Reduce(fold, rows) => {
                (Some(self.row_set(rows)), value.arguments()[0].fold(fold, rows))
            }
            _ => (None, value),
        };
        let program = self.program(&[output]);
        let constant = self.new_constant(value);
        self.plan.derivations.push(Derivation::Constant { rows, program, constant });
        constant
    }

    fn new_constant(&mut self, value: Node) -> usize {
        self.constants.insert(value, self.plan.constants);
        self.plan.constants += 1;
        self.plan.constants - 1
    }

    /// The column that holds an expression of data on `rows`.
    pub fn column(&mut self, value: Node, rows: Rows) -> usize {
        let value = value.plain();
        if let Some(&column) = self.columns.get(&value) {
            return column;
        }
        let (is_response, output) = match value.op() {
            Op::Column(data) => return data,
            Op::Response(_) => (true, value.arguments()[0]),
            _ => (false, value),
        };
        let (program, rows) = (self.program(&[output]), self.row_set(rows));
        let column = self.plan.columns;
        self.plan.columns += 1;
        self.plan.row_sets[rows].derived.push(column);
        self.plan.derivations.push(Derivation::Column { rows, program, column, is_response });
        // A scalar has another column for each row set that it is spread over.
        if value.rows().is_some() {
            self.columns.insert(value, column);
        }
        column
    }

    /// The number of an `Op::Predictor`.
    pub fn predictor(&mut self, node: Node) -> usize {
        if let Some(&predictor) = self.predictors.get(&node) {
            return predictor;
        }
        let (Op::Predictor(terms), Some(rows)) = (node.op(), node.rows()) else {
            unreachable!("{:?} is not a predictor", node.op())
        };
        let multipliers = node.arguments();
        let terms = terms.iter().zip(multipliers.iter()).map(|(term, &by)| PredictorTerm {
            coefficient: term.coefficient,
            scale: term.scale(),
            column: (!by.is(1.0)).then(|| self.column(by, rows)),
        });
        let predictor = Predictor { terms: terms.collect(), rows: self.row_set(rows) };
        self.plan.predictors.push(predictor);
        self.predictors.insert(node, self.plan.predictors.len() - 1);
        self.plan.predictors.len() - 1
    }

    fn total(&mut self, node: Node, fold: Fold, rows: Rows) -> usize {
        if let Some(&total) = self.totals.get(&node) {
            return total;
        }
        let formula = rowwise(self, node.arguments()[0], Some(rows));
        self.plan.totals.push(Total { fold, formula });
        self.totals.insert(node, self.plan.totals.len() - 1);
        self.plan.totals.len() - 1
    }

    /// Where a program gets `node`, unless it must compute it.
    pub fn leaf(&mut self, node: Node) -> Option<Leaf> {
        let load = |load| Some(Leaf::Load(load));
        let source = |source| Some(Leaf::Source(source));
        match node.op() {
            Op::Number(bits) => load(Load::Number(f64::from_bits(bits))),
            Op::Parameter(parameter) | Op::Integer(parameter) => load(Load::Parameter(parameter)),
            Op::Reduce(fold, rows) if !node.is_data() => {
                load(Load::Total(self.total(node, fold, rows)))
            }
            Op::Scalar(_) | Op::Level(..) | Op::Reduce(..) => {
                load(Load::Constant(self.constant(node)))
            }
            Op::Smoothing(kink) => {
                load(self.kinks.get(&kink).map_or(Load::Number(0.0), |&k| Load::Smoothing(k)))
            }
            Op::Variable(position, None) => load(Load::Argument(position)),
            Op::Variable(position, Some(_)) => source(Source::Argument(position)),
            Op::Column(data) => source(Source::Column(data)),
            Op::Response(rows) => source(Source::Column(self.column(node, rows))),
            Op::Predictor(_) => source(Source::Predictor(self.predictor(node))),
            Op::State(..) => source(Source::State(position_or_push(&mut self.readings, node))),
            Op::Weight(_) => source(Source::Weight),
            _ => self.columns.get(&node).map(|&column| Leaf::Source(Source::Column(column))),
        }
    }

    /// The input that `node` is.
    pub fn input(&mut self, node: Node) -> Input {
        match self.leaf(node) {
            Some(Leaf::Load(Load::Parameter(parameter))) => Input::Parameter(parameter),
            Some(Leaf::Load(Load::Total(total))) => Input::Total(total),
            Some(Leaf::Source(Source::Predictor(predictor))) => Input::Predictor(predictor),
            Some(Leaf::Source(Source::State(reading))) => Input::State(reading),
            _ => unreachable!("{:?} is not an input", node.op()),
        }
    }
}
