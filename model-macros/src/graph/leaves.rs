//! Nodes that stand for data, parameters and placeholders, and reductions over rows.

use wilks_plan::{FAINT_READING, Fold};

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

    /// This condition on data, which chooses between two forms of one value: a careful one that
    /// always holds, and a quick one. A sum takes the quick form unless some row meets it.
    pub fn rare(self) -> Node {
        if self.as_number().is_some() { self } else { Node::intern(Op::Rare, &[self]) }
    }

    /// Whether it is the literal ∞ or −∞.
    pub fn is_infinite(self) -> bool {
        self.as_number().is_some_and(f64::is_infinite)
    }

    /// The unit in which derivatives in this input are taken. See [`FAINT_READING`].
    pub fn unit(self) -> Node {
        if !matches!(self.op(), Op::State(..)) {
            return 1.0.into();
        }
        let size = self.magnitude();
        size.less(FAINT_READING).and(size.greater(0.0)).select(size, 1.0).with_slopes(&[])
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
