//! The walls of a statement, with the penalties that keep a descent inside them.

use wilks_plan::Wall;

use super::builder::Builder;
use super::formula::rowwise;
use crate::graph::Node;
use crate::lower::Statement;

/// Keeps the barrier and its derivatives finite on a row whose slack is 0 whatever is estimated,
/// as that of the rate `b * x` is where x is 0.
const HAIR: f64 = 1e-100;

/// Adds the walls of a statement in term number `term` to the plan.
pub fn plan(builder: &mut Builder, term: usize, statement: &Statement) {
    for &slack in &statement.contribution.slacks {
        let slack = statement.where_taken(slack, f64::INFINITY);
        let (rows, margin) = (slack.rows(), Node::argument(0, None));
        let barrier = slack.equal(f64::INFINITY).select(0.0, -(slack + HAIR).ln());
        let shortfall = slack.less(margin).select((1.0 - slack / margin).square(), 0.0);
        let wall = Wall {
            term,
            slack: builder.program(&[slack]),
            barrier: rowwise(builder, barrier, rows),
            shortfall: rowwise(builder, shortfall, rows),
        };
        builder.plan.walls.push(wall);
    }
}
