//! Statements gathered into terms, each with its kernels, kinks, bounds and walls.

use wilks_plan::{Edge, Fold, Kernel, Order, RarePasses, Role, Side, Term};

use super::builder::Builder;
use super::explain::Explanation;
use super::formula::{by_row, inputs, kernel, rowwise};
use super::passes::{Use, passes};
use super::schedule::Style;
use super::{kinks, observations, walls};
use crate::graph::{Differentiator, Node, Op, Products, Rows, reachable, rewrite};
use crate::lower::Statement;

/// Statements that are summed over the same rows, with the same weight and role.
struct Group<'a> {
    role: Role,
    rows: Option<Rows>,
    weight: Option<Node>,
    statements: Vec<&'a Statement>,
    value: Node,
}

/// Adds the terms and observations of `statements` to the plan.
pub fn plan(
    builder: &mut Builder,
    statements: &[Statement],
    ode_parameters: &[usize],
    explanation: &mut Explanation,
) {
    for group in groups(statements) {
        let number = builder.plan.terms.len();
        explanation.heading(group.statements.iter().map(|statement| &statement.text[..]));
        let (is_rare, [quick, value]) = forms(super::with_readings(group.value));
        let weighted = group.weight.map_or(value, |weight| weight.greater(0.0).select(value, 0.0));
        kinks::plan(builder, number, weighted, group.rows);
        let taken = group.statements.iter().map(|statement| statement.where_taken(1.0.into(), 0.0));
        // The two sides of an `if` add up to 1 as they are built.
        let taken = taken.sum::<Node>().greater(0.0);
        let term = Term {
            role: group.role,
            weight: group.weight.zip(group.rows).map(|(weight, rows)| {
                // A column of its own, which a simulation can replace without touching a covariate.
                builder
                    .column(if weight.rows().is_some() { weight.response() } else { weight }, rows)
            }),
            parameters: super::parameters_under(value, ode_parameters),
            passes: passes(builder, quick, group.rows, Use::Usual(explanation)),
            rowwise: rowwise(builder, weighted, group.rows),
            expected: expected(builder, &group, weighted),
            is_least_squares: group.is_least_squares(),
            edges: edges(builder, &group),
            taken: (group.role.is_likelihood() && taken.is_data() && !taken.is(1.0))
                .then(|| builder.program(&[taken])),
        };
        builder.plan.terms.push(term);
        if quick != value {
            let (when, passes) =
                (builder.constant(is_rare), passes(builder, value, group.rows, Use::Rare));
            builder.plan.rare_passes.push(RarePasses { term: number, when, passes });
        }
        group.statements.iter().for_each(|statement| walls::plan(builder, number, statement));
        builder.kinks.clear();
        for statement in group.statements {
            observations::plan(builder, statement, number);
        }
    }
}

impl Group<'_> {
    fn is_least_squares(&self) -> bool {
        self.statements.iter().all(|own| own.contribution.normal.is_some())
    }
}

/// Whether any row meets a rare condition in `value`, and its quick and careful forms.
fn forms(value: Node) -> (Node, [Node; 2]) {
    let is_rare = |node: Node| node.op() == Op::Rare;
    let conditions = reachable(&[value], is_rare).into_iter().filter(|&node| is_rare(node));
    let in_any_row = |own: Node| own.rows().map_or(own, |rows| own.reduce(Fold::Max, rows));
    let form = |holds: f64| rewrite(&[value], |node| is_rare(node).then(|| holds.into()))[0];
    (conditions.map(Node::plain).map(in_any_row).fold(0.0.into(), Node::or), [0.0, 1.0].map(form))
}

fn groups(statements: &[Statement]) -> Vec<Group<'_>> {
    let mut groups: Vec<Group> = Vec::new();
    for statement in statements {
        for (value, rows) in sums(statement) {
            let (role, rows) = (statement.role, rows.map(Rows::canonical));
            // A weight on a scalar statement is a plain factor.
            let (value, weight) = match statement.weight {
                Some(weight) if rows.is_none() => (weight * value, None),
                weight => (value, weight),
            };
            // Each `logprior +=` stands alone, to be dropped when its own parameters are held.
            let fits =
                |group: &&mut Group| (group.role, group.rows, group.weight) == (role, rows, weight);
            match groups.iter_mut().find(fits).filter(|_| role != Role::CustomPrior) {
                Some(group) => {
                    group.statements.push(statement);
                    group.value = group.value + value;
                }
                None => {
                    groups.push(Group { role, rows, weight, statements: vec![statement], value })
                }
            }
        }
    }
    groups
}

/// What a statement adds, by row set. `loglik += a * sum(x)` is a sum over the rows of x.
fn sums(statement: &Statement) -> Vec<(Node, Option<Rows>)> {
    let value = statement.where_taken(statement.contribution.value, 0.0);
    if statement.rows.is_some() || statement.sampling.is_some() || statement.weight.is_some() {
        return vec![(value, statement.rows)];
    }
    let (mut sums, mut scalar) = (Vec::new(), Node::from(0.0));
    for (sign, term) in value.signed_terms() {
        let [scale, sum] =
            term.as_arithmetic(wilks_plan::Arithmetic::Multiply).unwrap_or([1.0.into(), term]);
        let as_sum = |sum: Node, scale: Node| match sum.op() {
            Op::Reduce(Fold::Sum, rows)
                if sum.uses_continuous() && !inputs(&[scale]).contains(&sum) =>
            {
                Some((sign * scale * sum.arguments()[0], Some(rows)))
            }
            _ => None,
        };
        match as_sum(sum, scale).or_else(|| as_sum(scale, sum)) {
            Some(sum) => sums.push(sum),
            None => scalar = scalar + sign * term,
        }
    }
    if sums.is_empty() || !scalar.is(0.0) {
        sums.push((scalar, None));
    }
    sums
}

/// The rowwise kernel with minus the expected information as its second derivatives.
fn expected(builder: &mut Builder, group: &Group, value: Node) -> Option<Kernel> {
    if group.role != Role::Observed {
        return None;
    }
    let inputs = inputs(&[value]);
    let mut differentiator = Differentiator::new(Products::Careful);
    let mut partials = differentiator.partials(value, &inputs, Order::Gradient);
    for i in 0..inputs.len() {
        for j in 0..=i {
            let mut curvature = Node::from(0.0);
            for statement in &group.statements {
                let entries = statement.contribution.information.as_ref()?.iter().map(|entry| {
                    let [a, b, weight] = [entry.a, entry.b, entry.weight].map(super::with_readings);
                    let mut slopes = |a, b| {
                        differentiator
                            .derivative(a, inputs[i])
                            .times_or_zero(differentiator.derivative(b, inputs[j]))
                    };
                    weight.times_or_zero(if a == b {
                        slopes(a, a)
                    } else {
                        slopes(a, b) + slopes(b, a)
                    })
                });
                curvature = curvature - statement.where_taken(entries.sum(), 0.0);
            }
            partials.push(curvature);
        }
    }
    let outputs: Vec<_> = partials.into_iter().map(|partial| by_row(partial, group.rows)).collect();
    // A nonlinear least-squares fit spends most of its steps here.
    let fused = group.is_least_squares() && !inputs.iter().any(|input| input.is_row_input());
    Some(kernel(builder, &outputs, &Style { statistics: &[], fused }))
}

fn edges(builder: &mut Builder, group: &Group) -> Vec<Edge> {
    let mut edges = Vec::new();
    for statement in &group.statements {
        for edge in &statement.contribution.edges {
            let fold = if edge.side == Side::Lower { Fold::Max } else { Fold::Min };
            let bound = statement.where_taken(edge.bound, fold.identity());
            if bound.is_data() {
                let program =
                    builder.program(&[group.rows.map_or(bound, |rows| bound.fold(fold, rows))]);
                edges.push(Edge { parameter: edge.parameter, side: edge.side, program });
            }
        }
    }
    edges
}
