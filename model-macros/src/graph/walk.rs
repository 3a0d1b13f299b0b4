//! Visiting and rewriting expressions, without recursion, so that depth cannot exhaust the stack.

use std::collections::{HashMap, HashSet};

use wilks_plan::Function;

use super::{Node, Op};

/// The nodes under `roots`, arguments first. It lists, but does not open, those where `stop` holds.
pub fn reachable(roots: &[Node], stop: impl FnMut(Node) -> bool) -> Vec<Node> {
    search(roots, stop, |node, pending| pending.extend(node.arguments().iter()))
}

/// The same for the nodes that must be computed to give the values of `roots`, which are plain.
pub fn operands_first(roots: &[Node], stop: impl FnMut(Node) -> bool) -> Vec<Node> {
    search(roots, stop, |node, pending| pending.extend(node.operands()))
}

fn search(
    roots: &[Node],
    mut stop: impl FnMut(Node) -> bool,
    open: fn(Node, &mut Vec<Node>),
) -> Vec<Node> {
    let (mut seen, mut pending) = (HashSet::new(), roots.to_vec());
    while let Some(node) = pending.pop() {
        if seen.insert(node) && !stop(node) {
            open(node, &mut pending);
        }
    }
    let mut nodes: Vec<Node> = seen.into_iter().collect();
    nodes.sort_unstable();
    nodes
}

/// `roots` with each node for which `replace` gives one replaced, and the rest rebuilt around them.
pub fn rewrite(roots: &[Node], mut replace: impl FnMut(Node) -> Option<Node>) -> Vec<Node> {
    let mut new = HashMap::new();
    let order = reachable(roots, |node| replace(node).map(|by| new.insert(node, by)).is_some());
    for node in order {
        if !new.contains_key(&node) {
            let arguments: Vec<Node> = node.arguments().iter().map(|old| new[old]).collect();
            new.insert(node, node.with_arguments(&arguments));
        }
    }
    roots.iter().map(|root| new[root]).collect()
}

impl Node {
    /// Its value, without the wrappers that only derivatives and sums over rows look at.
    pub fn plain(mut self) -> Node {
        while matches!(self.op(), Op::Sloped | Op::Divergence(_) | Op::Rare) {
            self = self.arguments()[0];
        }
        self
    }

    /// Its arguments, plain.
    pub fn operands(self) -> Vec<Node> {
        self.arguments().iter().map(|argument| argument.plain()).collect()
    }

    /// Whether it is a predictor or a state: an input that has a value for each row.
    pub fn is_row_input(self) -> bool {
        matches!(self.op(), Op::Predictor(_) | Op::State(..))
    }

    /// The same operation on other arguments.
    pub fn with_arguments(self, arguments: &[Node]) -> Node {
        match self.op() {
            _ if *self.arguments() == *arguments => self,
            Op::Arithmetic(operation) => Node::arithmetic(operation, arguments),
            Op::Call(Function::Ln, _) => arguments[0].ln(),
            op => Node::intern(op, arguments),
        }
    }

    /// This expression with `by` wherever it has `old`.
    pub fn substitute(self, old: Node, by: Node) -> Node {
        rewrite(&[self], |node| (node == old).then_some(by))[0]
    }

    /// Whether any node under it, itself included, passes `test`.
    pub fn contains(self, test: impl FnMut(Node) -> bool) -> bool {
        reachable(&[self], |_| false).into_iter().any(test)
    }

    /// The parameters under it, by declaration, but for those that it sees only through a state.
    pub fn parameters(self) -> Vec<usize> {
        let mut parameters = Vec::new();
        for node in reachable(&[self], Node::is_data) {
            match node.op() {
                Op::Parameter(parameter) | Op::Integer(parameter) => parameters.push(parameter),
                Op::Predictor(terms) => {
                    parameters.extend(terms.iter().map(|term| term.coefficient.parameter()));
                }
                _ => {}
            }
        }
        parameters.sort_unstable();
        parameters.dedup();
        parameters
    }
}
