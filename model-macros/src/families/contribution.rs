//! What goes into a `~` statement, and what comes out.

use super::Edge;
use crate::graph::Node;

/// The left side of `~`.
#[derive(Clone, Copy)]
pub enum Response {
    Exact(Node),
    Censored(Window),
    /// `onset - exposure`
    Delay {
        onset: Window,
        exposure: Window,
    },
}

/// A range as typed. An end that is absent, NaN or infinite is open.
#[derive(Clone, Copy)]
pub struct Window {
    pub lo: Option<Node>,
    pub hi: Option<Node>,
    /// Whether it was written with `..=`.
    pub inclusive: bool,
}

/// A condition on data, which binding tests on every row.
#[derive(Clone)]
pub struct Check {
    /// 1 where all is well.
    pub holds: Node,
    /// The expression at fault, as typed.
    pub subject: String,
    /// Its value.
    pub value: Node,
    /// What is wrong with it and what to do, to follow "`y` is 0 in row 3, ".
    pub problem: String,
}

/// The expected information of one row, as Σ weight × ∇a ∇bᵀ over its entries.
#[derive(Clone, Copy)]
pub struct Information {
    pub a: Node,
    /// Where it differs from `a`, the entry stands for its mirror image too.
    pub b: Node,
    pub weight: Node,
}

impl Information {
    /// An entry on the diagonal.
    pub fn of(a: Node, weight: Node) -> Self {
        Self { a, b: a, weight }
    }
}

/// What one row of a statement adds, and what else follows from it.
#[derive(Clone)]
pub struct Contribution {
    /// The log-density or log-probability: −∞ or NaN where the parameters are impossible.
    pub value: Node,
    /// The least and greatest value that the row may have: equal if exact, infinite if open.
    pub range: [Node; 2],
    /// The width of a delay's exposure window, else 0.
    pub exposure_width: Node,
    /// 1 where `value` is the log of a density, and 0 where it is that of a probability.
    pub is_density: Node,
    /// The expected information, where it has a closed form.
    pub information: Option<Vec<Information>>,
    /// The mean and sigma, if the row is an exact value from a Normal.
    pub normal: Option<[Node; 2]>,
    pub edges: Vec<Edge>,
    /// The expressions that must be at least 0, beyond what bounds and edges ensure.
    pub slacks: Vec<Node>,
    /// The scalar parameters for which ∞ is a proper value.
    pub limits: Vec<usize>,
}

impl Contribution {
    /// A value about which nothing more is known.
    pub fn plain(value: Node) -> Self {
        Self {
            value,
            range: [f64::NEG_INFINITY.into(), f64::INFINITY.into()],
            exposure_width: 0.0.into(),
            is_density: 1.0.into(),
            information: None,
            normal: None,
            edges: Vec::new(),
            slacks: Vec::new(),
            limits: Vec::new(),
        }
    }
}
