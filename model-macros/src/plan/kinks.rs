//! The corners of a term, and how sharp each is.

use wilks_plan::Kink;

use super::builder::Builder;
use super::formula::rowwise;
use crate::graph::{Differentiator, Node, Op, Products, Rows, reachable, rewrite};

/// Adds the kinks of term number `term` to the plan, and makes them the builder's own.
pub fn plan(builder: &mut Builder, term: usize, value: Node, rows: Option<Rows>) {
    let nodes = reachable(&[value], |node| node.is_data() || matches!(node.op(), Op::Reduce(..)));
    for node in &nodes {
        let Op::Smoothing(kink) = node.op() else { continue };
        // A corner inside an integral is integrated away.
        if kink.0.uses_variables() {
            continue;
        }
        let argument = super::with_readings(kink.0);
        // The slope in a nudge to |x|, wherever it stands.
        let nudge = Node::variable(None);
        let nudged =
            rewrite(&[value], |node| Some(node + node.share_of_corner(argument)? * nudge))[0];
        let strength = Differentiator::new(Products::Careful)
            .derivative(nudged, nudge)
            .substitute(nudge, 0.0.into());
        let planned = Kink {
            term,
            argument: rowwise(builder, argument, rows),
            strength: builder.program(&[strength]),
        };
        builder.kinks.insert(kink, builder.plan.kinks.len());
        builder.plan.kinks.push(planned);
    }
}
