//! Conditions on data, as one sweep for each row set.

use wilks_plan::{Derivation, Fold};

use super::builder::Builder;
use crate::families::Check;
use crate::graph::{Node, Op, Rows, reachable};

/// Adds `checks` to the plan's derivations.
pub fn plan(builder: &mut Builder, checks: &[Check]) {
    let mut groups: Vec<(Option<Rows>, Vec<&Check>)> = Vec::new();
    for check in checks.iter().filter(|check| !check.holds.is(1.0)) {
        let rows = Rows::join(check.holds.rows(), check.value.rows());
        match groups
            .iter_mut()
            .find(|(known, _)| known.map(Rows::canonical) == rows.map(Rows::canonical))
        {
            Some((_, group)) if group.iter().any(|known| known.holds == check.holds) => {}
            Some((_, group)) => group.push(check),
            None => groups.push((rows, vec![check])),
        }
    }
    for (rows, group) in groups {
        let all = group.iter().map(|check| check.holds).fold(1.0.into(), Node::and);
        let by_row: Vec<Node> = group.iter().flat_map(|check| [check.holds, check.value]).collect();
        let derivation = Derivation::Checks {
            rows: rows.map(|rows| builder.row_set(rows)),
            all_hold: builder.program(&[rows.map_or(all, |rows| all.fold(Fold::Min, rows))]),
            by_row: builder.program(&by_row),
            checks: group.into_iter().map(describe).collect(),
        };
        builder.plan.derivations.push(derivation);
    }
}

fn describe(check: &Check) -> wilks_plan::Check {
    let column_under = |root: Node| {
        reachable(&[root], |node| node.rows().is_none()).into_iter().find_map(|node| {
            match node.op() {
                Op::Column(data) => Some(data),
                _ => None,
            }
        })
    };
    let data = column_under(check.value).or_else(|| column_under(check.holds));
    wilks_plan::Check { subject: check.subject.clone(), problem: check.problem.clone(), data }
}
