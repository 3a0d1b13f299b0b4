//! Conditions on data, as one sweep for each row set.

use wilks_plan::{DataKind, Derivation, Fold};

use super::builder::Builder;
use super::schedule::{Style, schedule};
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
        let mut all = group.iter().map(|check| check.holds).fold(1.0.into(), Node::and);
        // A column that this sweep reads anyway needs no sweep of its own for missing values.
        for data in columns_under(all) {
            let declared = &builder.plan.data[data];
            if declared.kind == DataKind::Column && !declared.may_be_open {
                all = all.and(Node::column(data).magnitude().less(f64::INFINITY));
                builder.plan.checked_finite.push(data);
            }
        }
        let failures = rows.map_or(all.negated(), |rows| all.negated().fold(Fold::Sum, rows));
        let by_row: Vec<Node> = group.iter().flat_map(|check| [check.holds, check.value]).collect();
        let derivation = Derivation::Checks {
            rows: rows.map(|rows| builder.row_set(rows)),
            failures: schedule(builder, &[failures], &Style { statistics: &[], fused: true }),
            by_row: Box::new(builder.program(&by_row)),
            checks: group.into_iter().map(describe).collect(),
        };
        builder.plan.derivations.push(derivation);
    }
}

fn columns_under(root: Node) -> impl Iterator<Item = usize> {
    reachable(&[root], |node| node.rows().is_none()).into_iter().filter_map(|node| {
        match node.op() {
            Op::Column(data) => Some(data),
            _ => None,
        }
    })
}

fn describe(check: &Check) -> wilks_plan::Check {
    let data = columns_under(check.value).chain(columns_under(check.holds)).next();
    wilks_plan::Check { subject: check.subject.clone(), problem: check.problem.clone(), data }
}
