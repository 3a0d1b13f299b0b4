//! Nodes that stand for data, parameters and placeholders, and reductions over rows.

use wilks_plan::Fold;

use super::node::with_graph;
use super::{Node, Op, Rows};

impl From<f64> for Node {
    fn from(number: f64) -> Node {
        // Adding 0 makes −0 and 0 one node.
        Node::intern(Op::Number((number + 0.0).to_bits()), &[])
    }
}

impl Node {
    pub fn scalar(data: usize) -> Node {
        Node::intern(Op::Scalar(data), &[])
    }

    pub fn column(data: usize) -> Node {
        Node::intern(Op::Column(data), &[])
    }

    /// 1 on the rows where a factor has the named level.
    pub fn is_level(factor: usize, level: &str) -> Node {
        Node::column(factor).equal(Node::intern(Op::Level(factor, level.into()), &[]))
    }

    pub fn parameter(parameter: usize) -> Node {
        Node::intern(Op::Parameter(parameter), &[])
    }

    pub fn integer(parameter: usize) -> Node {
        Node::intern(Op::Integer(parameter), &[])
    }

    /// The weight of each row in the pass that sweeps `rows`.
    pub fn weight(rows: Rows) -> Node {
        Node::intern(Op::Weight(rows.canonical()), &[])
    }

    /// A new placeholder, with a value for each of `rows`.
    pub fn variable(rows: Option<Rows>) -> Node {
        let number = with_graph(|graph| {
            graph.variables += 1;
            usize::MAX - graph.variables
        });
        Node::intern(Op::Variable(number, rows), &[])
    }

    /// The placeholder that a program's caller supplies as its `Argument(position)`.
    pub fn argument(position: usize, rows: Option<Rows>) -> Node {
        Node::intern(Op::Variable(position, rows), &[])
    }

    /// A state of the differential equations at `time`, which is data.
    pub fn state(state: usize, time: Node) -> Node {
        Node::reading(state, &[time])
    }

    /// A state at `time` less that at `since`, which the solver finds without cancellation.
    pub fn increment(state: usize, time: Node, since: Node) -> Node {
        Node::reading(state, &[time, since])
    }

    fn reading(state: usize, times: &[Node]) -> Node {
        let given = times.iter().map(|time| time.rows()).fold(None, Rows::join);
        let rows = given.map_or_else(Rows::single, Rows::canonical);
        let reading = Node::intern(Op::State(state, rows), times);
        if given.is_some() { reading } else { reading.reduce(Fold::Sum, rows) }
    }

    /// This expression of data as the left side of `~`, or an end of it. A scalar becomes one row.
    pub fn response(self) -> Node {
        Node::intern(Op::Response(self.own_rows()), &[self])
    }

    fn own_rows(self) -> Rows {
        self.rows().map_or_else(Rows::single, Rows::canonical)
    }

    /// The sum, least or greatest over `rows`, whatever their weights.
    pub fn reduce(self, fold: Fold, rows: Rows) -> Node {
        Rows::join(self.rows(), Some(rows));
        Node::intern(Op::Reduce(fold, rows.canonical()), &[self])
    }

    /// The same over the rows of a pass, where a sum is weighted.
    pub fn fold(self, fold: Fold, rows: Rows) -> Node {
        Node::intern(Op::Fold(fold, rows.canonical()), &[self])
    }
}
