//! A model as expressions in the graph, which is what planning starts from.

use wilks_plan::{Data, Role, Shape};

use crate::families::{Check, Contribution, Distribution, Response};
use crate::graph::{Node, Rows};

/// A model with its names resolved and its mistakes ruled out.
#[derive(Default)]
pub struct Lowered {
    pub data: Vec<Data>,
    pub parameters: Vec<Parameter>,
    pub statements: Vec<Statement>,
    /// Conditions on data, each already excused on the rows whose branch is not taken.
    pub checks: Vec<Check>,
    /// Each distribution whose density an expression takes, with the value that it is taken at.
    pub densities: Vec<(Distribution, Node)>,
    pub reports: Vec<Report>,
    pub ode: Option<Ode>,
}

/// A declared parameter. Its bounds and start are scalars of data, and its bounds are included.
pub struct Parameter {
    pub name: String,
    pub shape: Shape,
    pub lower: Node,
    pub upper: Node,
    pub start: Option<Node>,
}

/// Something added to the log-likelihood or the log-prior.
pub struct Statement {
    /// The statement as typed.
    pub text: String,
    pub role: Role,
    /// The rows that it is summed over, joined with those of its branches and its weight.
    /// `Role::Observed` always has some.
    pub rows: Option<Rows>,
    /// The conditions that enclose it, outermost first, each with the value that leads here.
    pub branches: Vec<(Node, bool)>,
    /// How many observations a row stands for. It is data.
    pub weight: Option<Node>,
    /// What one row adds, where its branch is taken.
    pub contribution: Contribution,
    /// The two sides of `~`, for an observation or a prior.
    pub sampling: Option<Sampling>,
}

/// The two sides of a `~`.
pub struct Sampling {
    /// The left side as typed.
    pub subject: String,
    /// The right side as typed.
    pub distribution_text: String,
    pub response: Response,
    pub distribution: Distribution,
}

pub struct Report {
    pub name: String,
    pub value: Node,
}

/// An `ode` block. Its expressions are scalars.
pub struct Ode {
    /// The placeholder for `t`.
    pub time: Node,
    /// The initial time, which is data.
    pub start: Node,
    /// The times that conditions compare `t` with, which are data or integer parameters.
    pub switches: Vec<Node>,
    /// Numbered as in `Node::state`.
    pub states: Vec<State>,
}

pub struct State {
    pub name: String,
    /// The placeholder for this state inside the equations.
    pub variable: Node,
    pub initial: Node,
    pub rate: Node,
}

impl Statement {
    /// `value` on the rows that take this statement's branch, and `otherwise` on the rest.
    pub fn where_taken(&self, value: Node, otherwise: f64) -> Node {
        self.branches.iter().rev().fold(value, |value, &(condition, side)| {
            if side {
                condition.select(value, otherwise)
            } else {
                condition.select(otherwise, value)
            }
        })
    }
}
