//! The store of nodes, and what each one knows about itself.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use wilks_plan::{Arithmetic, Fold, Function, RoutineKind};

use super::predictor::PredictorTerm;
use super::rows::{RowSets, Rows};
use super::special::Divergence;

/// An expression.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Node(u32);

/// A corner in the log-posterior, named by the expression that is 0 on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Kink(pub Node);

/// What a node does with its arguments. Data and parameters are numbered as declared.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// A literal, as its bits.
    Number(u64),
    /// A scalar of data.
    Scalar(usize),
    /// A column, or a factor's codes.
    Column(usize),
    /// The code of a factor's level.
    Level(usize, Rc<str>),
    /// Its argument, as a column that a simulation can replace.
    Response(Rows),
    /// A continuous scalar parameter.
    Parameter(usize),
    /// An integer parameter.
    Integer(usize),
    /// A sum that is linear in the parameters. Its arguments are its terms' multipliers.
    Predictor(Rc<[PredictorTerm]>),
    /// A state of the differential equations, at its first argument less that at any second.
    State(usize, Rows),
    /// The row's weight.
    Weight(Rows),
    /// The width over which a kink is rounded off.
    Smoothing(Kink),
    /// A placeholder, to be substituted or supplied by a program's caller.
    Variable(usize, Option<Rows>),
    Arithmetic(Arithmetic),
    /// The result at a position in the function's `Partials`.
    Call(Function, usize),
    /// A result of a loop over `body`, whose variables stand for x and the captured arguments.
    Routine {
        kind: RoutineKind,
        body: Node,
        variables: usize,
        position: usize,
    },
    /// A reduction as users write it, in which weights play no part.
    Reduce(Fold, Rows),
    /// A reduction over the weighted rows of the pass that holds it.
    Fold(Fold, Rows),
    /// Its first argument, with the derivative Σ slope × dx over the (x, slope) pairs that follow.
    Sloped,
    /// Its first argument, which is a divergence between the second and third.
    Divergence(Divergence),
    /// Its argument: a condition on data that most data meet in no row.
    Rare,
}

/// What a node's value changes with.
#[derive(Clone, Copy, Default)]
struct Uses {
    continuous: bool,
    /// Integer parameters and smoothing widths, which change between evaluations but have no slope.
    settings: bool,
    variables: bool,
}

struct Entry {
    op: Op,
    arguments: Rc<[Node]>,
    uses: Uses,
    rows: Option<Rows>,
    depth: usize,
}

#[derive(Default)]
pub(super) struct Graph {
    entries: Vec<Entry>,
    index: HashMap<(Op, Rc<[Node]>), Node>,
    pub row_sets: RowSets,
    /// For some probabilities p, a form of 1 − p that does not cancel.
    pub complements: HashMap<Node, Node>,
    pub variables: usize,
    rewrites: HashMap<Rewrite, Option<Node>>,
}

/// A rewrite that opens its arguments, and would take exponential time on shared ones.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Rewrite {
    Ln(Node),
    Complement(Node),
    Sum(Node, Node),
}

impl Rewrite {
    /// What `find` gives, which runs only the first time.
    pub(super) fn once(self, find: impl FnOnce() -> Option<Node>) -> Option<Node> {
        with_graph(|graph| graph.rewrites.get(&self).copied()).unwrap_or_else(|| {
            let found = find();
            with_graph(|graph| graph.rewrites.insert(self, found));
            found
        })
    }
}

thread_local! {
    static GRAPH: RefCell<Graph> = RefCell::default();
}

pub(super) fn with_graph<T>(action: impl FnOnce(&mut Graph) -> T) -> T {
    GRAPH.with_borrow_mut(action)
}

/// Forgets every node, to begin another model.
pub fn reset() {
    GRAPH.take();
}

/// How many nodes there are.
pub fn size() -> usize {
    with_graph(|graph| graph.entries.len())
}

impl Node {
    /// The node for `op` on `arguments`, as it stands. Using rows together joins their row sets.
    pub(super) fn intern(op: Op, arguments: &[Node]) -> Node {
        let key = (op, Rc::from(arguments));
        if let Some(node) = with_graph(|graph| graph.index.get(&key).copied()) {
            return node;
        }
        let mut uses = Uses::default();
        let (mut rows, mut depth) = (None, 0);
        for argument in arguments {
            let (theirs, their_rows, their_depth) = argument.read(|e| (e.uses, e.rows, e.depth));
            uses.continuous |= theirs.continuous;
            uses.settings |= theirs.settings;
            uses.variables |= theirs.variables;
            rows = Rows::join(rows, their_rows);
            depth = depth.max(their_depth + 1);
        }
        match &key.0 {
            Op::Parameter(_) => uses.continuous = true,
            Op::Integer(_) | Op::Smoothing(_) => uses.settings = true,
            Op::Column(data) => rows = Some(Rows::of_data(*data)),
            Op::Response(own) | Op::Weight(own) => rows = Rows::join(rows, Some(*own)),
            Op::State(_, own) => (uses.continuous, rows) = (true, Rows::join(rows, Some(*own))),
            Op::Variable(_, own) => (uses.variables, rows) = (true, *own),
            Op::Reduce(..) | Op::Fold(..) => rows = None,
            Op::Predictor(terms) => {
                uses.continuous = true;
                rows = terms.iter().map(PredictorTerm::rows).fold(rows, Rows::join);
            }
            _ => {}
        }
        with_graph(|graph| {
            let node = Node(graph.entries.len() as u32);
            let (op, arguments) = key.clone();
            graph.entries.push(Entry { op, arguments, uses, rows, depth });
            graph.index.insert(key, node);
            node
        })
    }

    fn read<T>(self, action: impl FnOnce(&Entry) -> T) -> T {
        GRAPH.with_borrow(|graph| action(&graph.entries[self.0 as usize]))
    }

    /// Its position in the graph, which no other node has.
    pub fn index(self) -> usize {
        self.0 as usize
    }

    pub fn op(self) -> Op {
        self.read(|entry| entry.op.clone())
    }

    pub fn arguments(self) -> Rc<[Node]> {
        self.read(|entry| entry.arguments.clone())
    }

    /// The row set on which it has a value for each row, or `None` for a scalar.
    pub fn rows(self) -> Option<Rows> {
        self.read(|entry| entry.rows)
    }

    /// The length of its longest chain of operations.
    pub fn depth(self) -> usize {
        self.read(|entry| entry.depth)
    }

    /// Whether it depends on a continuous parameter.
    pub fn uses_continuous(self) -> bool {
        self.read(|entry| entry.uses.continuous)
    }

    /// Whether it depends on a placeholder.
    pub fn uses_variables(self) -> bool {
        self.read(|entry| entry.uses.variables)
    }

    /// Whether it depends on data and numbers alone.
    pub fn is_data(self) -> bool {
        self.read(|entry| !(entry.uses.continuous || entry.uses.settings || entry.uses.variables))
    }

    /// Its value, if it is a literal.
    pub fn as_number(self) -> Option<f64> {
        self.read(|entry| match entry.op {
            Op::Number(bits) => Some(f64::from_bits(bits)),
            _ => None,
        })
    }

    /// Whether it is this literal.
    pub fn is(self, number: f64) -> bool {
        self.as_number() == Some(number)
    }

    /// Its declaration, if it is a bare continuous scalar parameter.
    pub fn as_parameter(self) -> Option<usize> {
        self.read(|entry| match entry.op {
            Op::Parameter(parameter) => Some(parameter),
            _ => None,
        })
    }

    /// Its arguments, if it is this operation.
    pub fn as_arithmetic<const N: usize>(self, operation: Arithmetic) -> Option<[Node; N]> {
        self.read(|entry| match entry.op {
            Op::Arithmetic(own) if own == operation => entry.arguments[..].try_into().ok(),
            _ => None,
        })
    }

    /// Its arguments, if it is the value of this function.
    pub fn as_call<const N: usize>(self, function: Function) -> Option<[Node; N]> {
        self.read(|entry| match entry.op {
            Op::Call(own, 0) if own == function => entry.arguments[..].try_into().ok(),
            _ => None,
        })
    }
}
