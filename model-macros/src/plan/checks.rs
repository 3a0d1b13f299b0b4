//! Conditions on data, as one sweep for each row set.

use wilks_plan::Arithmetic::{Abs, Equal, Less, LessEqual};
use wilks_plan::{
    DataKind, Derivation, Fold, Function, Operand, Operation, Plan, Program, Role, Source,
};

use super::builder::Builder;
use super::schedule::{Style, schedule};
use crate::families::Check;
use crate::graph::{Node, Op, Rows, reachable, rewrite};

/// A derivation whose checks all hold if one column is positive and finite.
pub struct Positivity {
    derivation: usize,
    column: usize,
}

/// Adds `checks` to the plan's derivations.
pub fn plan(builder: &mut Builder, checks: &[Check]) -> Vec<Positivity> {
    let mut positivities = Vec::new();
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
            witness: None,
        };
        let (at, column) = (builder.plan.derivations.len(), columns_under(all).next());
        let column = column.filter(|&column| holds_if_positive(all, column));
        positivities.extend(column.map(|column| Positivity { derivation: at, column }));
        builder.plan.derivations.push(derivation);
    }
    positivities
}

/// Whether `condition` only compares a column with 0 and infinity, and holds between them.
fn holds_if_positive(condition: Node, column: usize) -> bool {
    let is_column = |mut node: Node| {
        while matches!(node.op(), Op::Response(_) | Op::Arithmetic(Abs)) {
            node = node.arguments()[0];
        }
        node == Node::column(column)
    };
    let at_one = |side: Node| match side.as_number() {
        Some(number) => (number == 0.0 || number.is_infinite()).then_some(side),
        None => is_column(side).then(|| 1.0.into()),
    };
    let decided = rewrite(&[condition], |node| match (node.op(), &node.arguments()[..]) {
        (Op::Arithmetic(Less | LessEqual | Equal), &[a, b]) => {
            Some(node.with_arguments(&[at_one(a)?, at_one(b)?]))
        }
        _ => None,
    });
    decided[0].is(1.0)
}

/// Spares a sweep where a term sums a column's logarithms anyway: if that sum is finite, the column
/// is positive and finite. Nothing else may read the rows first, or its error would hide the cause.
pub fn find_witnesses(plan: &mut Plan, positivities: &[Positivity]) {
    let reads_rows = |own: &Derivation| matches!(own, Derivation::Constant { rows: Some(_), .. });
    if plan.derivations.iter().any(reads_rows) || plan.terms.iter().any(|own| !own.edges.is_empty())
    {
        return;
    }
    for &Positivity { derivation, column } in positivities {
        let is_copy = |source: Source| {
            plan.derivations.iter().any(|own| {
                matches!(own, Derivation::Column { program, column: copy, .. }
                    if source == Source::Column(*copy)
                        && program.rows.is_empty()
                        && program.sources == [Source::Column(column)])
            })
        };
        let sums_logs = |program: &Program| {
            program.rows.iter().any(|step| match (&step.operation, &step.arguments[..]) {
                (Operation::SumOfLogs(Function::Ln), &[Operand::Source(at)]) => {
                    is_copy(program.sources[at])
                }
                _ => false,
            })
        };
        let mut terms = plan.terms.iter().enumerate().filter(|(_, term)| term.weight.is_none());
        let found = terms.find_map(|(number, term)| {
            let pass =
                term.passes.iter().position(|own| own.statistics.first().is_some_and(sums_logs));
            Some((number, pass.filter(|_| term.role == Role::Observed)?))
        });
        if let Derivation::Checks { witness, .. } = &mut plan.derivations[derivation] {
            *witness = found;
        }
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
