//! What runs once, once an evaluation, and once a row.

mod builder;
mod checks;
mod explain;
mod formula;
mod fusion;
mod kinks;
mod logarithms;
mod observations;
pub mod ode;
mod passes;
mod registers;
mod schedule;
mod separation;
mod starts;
mod terms;
mod walls;

use wilks_plan::{Fold, Parameter, Plan, Reading, Report, RoutineKind, Texture};

pub use builder::Builder;
pub use fusion::Segment;

use crate::graph::{Node, Op};
use crate::lower::Lowered;

/// The most entries in a row's Hessian. Parameters in a linear predictor count as one.
const MOST_INPUTS: usize = 100;

/// A plan, with the parts of it that become Rust.
pub struct Planned {
    pub plan: Plan,
    pub segments: Vec<Segment>,
    pub equations: Option<ode::Equations>,
}

/// Plans a model, or says which limit it is past.
pub fn plan(model: &Lowered) -> Result<Planned, String> {
    let values = model.statements.iter().map(|statement| statement.contribution.value);
    let values: Vec<Node> = values.chain(model.reports.iter().map(|report| report.value)).collect();
    if values.iter().any(|&value| formula::inputs(&[value]).len() > MOST_INPUTS) {
        return Err(format!(
            "an expression is nonlinear in more than {MOST_INPUTS} parameters; use a vector parameter"
        ));
    }

    let mut builder = Builder::new(&model.data);
    let ode_parameters = model.ode.as_ref().map_or_else(Vec::new, |ode| {
        let uses = ode
            .states
            .iter()
            .flat_map(|state| [state.initial, state.rate])
            .chain(ode.switches.clone());
        uses.flat_map(Node::parameters).collect()
    });
    let mut explanation = explain::Explanation::new(model);
    let positivities = checks::plan(&mut builder, &model.checks);
    terms::plan(&mut builder, &model.statements, &ode_parameters, &mut explanation);
    parameters(&mut builder, model);
    for report in &model.reports {
        let value = with_readings(report.value);
        let formula = formula::rowwise(&mut builder, value, value.rows());
        let parameters = parameters_under(value, &ode_parameters);
        let (name, texture) = (report.name.clone(), texture(value));
        builder.plan.reports.push(Report { name, parameters, formula, texture });
    }
    builder.plan.starts = starts::plan(model, &mut builder);
    let equations = model.ode.as_ref().map(|ode| {
        let guide = ode::guide(model, ode, &mut builder);
        let readings: Vec<Reading> =
            builder.readings.clone().into_iter().map(|node| reading(&mut builder, node)).collect();
        let (planned, equations) = ode::plan(ode, &readings, guide, &mut builder);
        builder.plan.ode = Some(planned);
        equations
    });
    checks::find_witnesses(&mut builder.plan, &positivities);
    builder.plan.explanation = explanation.text;
    Ok(Planned { plan: builder.plan, segments: builder.segments, equations })
}

fn parameters(builder: &mut Builder, model: &Lowered) {
    for (number, declared) in model.parameters.iter().enumerate() {
        let mut likelihood = builder.plan.terms.iter().filter(|term| term.role.is_likelihood());
        let parameter = Parameter {
            name: declared.name.clone(),
            shape: declared.shape.clone(),
            in_likelihood: likelihood.any(|term| term.parameters.contains(&number)),
            has_limit: model
                .statements
                .iter()
                .any(|statement| statement.contribution.limits.contains(&number)),
            lower: builder.constant(declared.lower),
            upper: builder.constant(declared.upper),
            start: declared.start.map(|start| builder.constant(start)),
        };
        builder.plan.parameters.push(parameter);
    }
}

fn reading(builder: &mut Builder, node: Node) -> Reading {
    let Op::State(state, rows) = node.op() else {
        unreachable!("{:?} is not a reading", node.op())
    };
    let times = node.arguments();
    Reading {
        state,
        rows: builder.row_set(rows),
        time: builder.column(times[0], rows),
        since: times.get(1).map(|&since| builder.column(since, rows)),
    }
}

fn texture(value: Node) -> Texture {
    let jumps = |node: Node| {
        matches!(node.op(), Op::Routine { kind: RoutineKind::IntegerRoot, .. })
            && node.uses_continuous()
    };
    let bends = |node: Node| match node.op() {
        Op::Reduce(Fold::Min | Fold::Max, _) => node.uses_continuous(),
        op => matches!(op, Op::Smoothing(_)),
    };
    match (value.contains(jumps), value.contains(bends)) {
        (true, _) => Texture::Stepped,
        (_, true) => Texture::Kinked,
        _ => Texture::Smooth,
    }
}

/// `value`, with each difference of one state at two times as a reading of its own.
fn with_readings(value: Node) -> Node {
    ode::readings(&[value])[0]
}

/// The parameters under `value`, with those of the differential equations if it reads them.
fn parameters_under(value: Node, ode_parameters: &[usize]) -> Vec<usize> {
    let mut parameters = value.parameters();
    if value.contains(|node| matches!(node.op(), Op::State(..))) {
        parameters.extend(ode_parameters);
        parameters.sort_unstable();
        parameters.dedup();
    }
    parameters
}
