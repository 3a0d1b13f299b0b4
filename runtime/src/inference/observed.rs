//! What a model has observed, and whether two models have observed the same.

use wilks_plan::{DataKind, Measure, Member, Observation, Order, Role};

use crate::Model;
use crate::model::{Evaluator, Rowwise, Settings};

/// How far apart, relatively, two values may be and still be one value after rounding.
const ROUNDING: f64 = 1e-12;

/// The rows of one `~` statement on data.
pub(crate) struct Seen {
    /// How many observations each row stands for, which is 0 if it takes another branch.
    pub frequency: Vec<f64>,
    /// The least value that each row may have, which is infinite if that end is open.
    pub lower: Vec<f64>,
    /// The greatest, which equals the least for an exact value.
    pub upper: Vec<f64>,
    /// The width of each row's exposure window, for a delay.
    pub exposure: Vec<f64>,
}

impl Seen {
    pub fn new(model: &Model, evaluator: &mut Evaluator, observation: &Observation) -> Self {
        let point = vec![0.0; model.coordinates().len()];
        let rows = Some(observation.rows);
        let columns = evaluator.columns(&observation.seen, rows, &point, None, None);
        let [mut frequency, lower, upper, exposure] =
            columns.try_into().expect("`seen` has four outputs");
        if let Some(weights) = model.weights(observation.term) {
            for (frequency, &weight) in frequency.iter_mut().zip(weights) {
                *frequency = if *frequency == 0.0 { 0.0 } else { weight };
            }
        }
        Self { frequency, lower, upper, exposure }
    }

    /// The rows that stand for any observation.
    pub fn rows(&self) -> impl Iterator<Item = usize> {
        (0..self.frequency.len()).filter(|&row| self.frequency[row] > 0.0)
    }
}

/// How many observations there are of each kind, with weights summed.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Censoring {
    pub exact: f64,
    pub left: f64,
    pub right: f64,
    pub interval: f64,
}

impl Censoring {
    pub fn of(model: &Model) -> Self {
        let mut evaluator = model.evaluator(Settings::default());
        let mut counts = Self::default();
        for observation in &model.plan().observations {
            let seen = Seen::new(model, &mut evaluator, observation);
            for row in seen.rows() {
                let (lower, upper) = (seen.lower[row], seen.upper[row]);
                *match () {
                    () if lower == upper && seen.exposure[row] == 0.0 => &mut counts.exact,
                    () if upper == f64::INFINITY => &mut counts.right,
                    () if lower == f64::NEG_INFINITY => &mut counts.left,
                    () => &mut counts.interval,
                } += seen.frequency[row];
            }
        }
        counts
    }
}

/// Values with their frequencies, in any order.
type Tally<const N: usize> = Vec<([f64; N], f64)>;

/// All that decides whether two log-likelihoods are on one scale.
pub(super) struct Evidence {
    count: f64,
    /// Each observation's least and greatest value, exposure width, and 1 if it adds a density.
    /// It is empty in a model with only `loglik +=`.
    events: Tally<4>,
    /// What stands in for events against a model with only `loglik +=`: such a model's own
    /// columns, or else the one column of observed values.
    columns: Vec<Tally<1>>,
    /// The sum of the `loglik +=` terms that have no parameter, such as a Jacobian.
    offset: f64,
}

impl Evidence {
    /// The evidence of a model, given any point at which it can be evaluated.
    pub fn new(model: &Model, point: &[f64]) -> Self {
        let mut evaluator = model.evaluator(Settings::default());
        let events = events(model, &mut evaluator, point);
        let finite_end = |&([lower, upper, ..], frequency): &([f64; 4], f64)| {
            ([if lower.is_finite() { lower } else { upper }], frequency)
        };
        let columns = match events.is_empty() {
            true => declared_columns(model),
            false => vec![events.iter().map(finite_end).collect()],
        };
        Self {
            count: model.observation_count(),
            events: sorted(events),
            columns: columns.into_iter().map(sorted).collect(),
            offset: offset(model, &mut evaluator, point),
        }
    }

    /// Why the two cannot be compared and what to do, if they cannot.
    pub fn difference(&self, other: &Self) -> Option<String> {
        if !close(self.count, other.count, 1e-9) {
            let (ours, theirs) = (self.count, other.count);
            return Some(format!("n is {ours} against {theirs}; fit both to the same rows"));
        }
        let reason = if self.events.is_empty() || other.events.is_empty() {
            if self.shares_columns(other) {
                return None;
            }
            "a model with only `loglik +=` does not say what it observes, and their data differ; \
             declare the same data in both"
        } else if self.densities().is_some_and(|ours| other.densities() == Some(!ours)) {
            "one has densities where the other has probabilities; \
             give the continuous model intervals, as in `y..y + 1`"
        } else if !same(&self.events, &other.events) {
            "their observed values differ, in rows, units, censoring or a transformation; \
             put the same left side before each `~`, as in `y ~ LogNormal` for `ln(y) ~ Normal`"
        } else if !close(self.offset, other.offset, 1e-9) {
            "they add different constants by `loglik +=`, which puts them on different scales; \
             add the same Jacobian to both"
        } else {
            return None;
        };
        Some(reason.into())
    }

    /// Whether the observations are densities, if all are of one kind.
    fn densities(&self) -> Option<bool> {
        let first = self.events.first()?.0[3];
        self.events.iter().all(|(event, _)| event[3] == first).then_some(first == 1.0)
    }

    /// Whether all the columns of one are among the other's. Sharing only some is not enough,
    /// since those may be the covariates of different responses.
    fn shares_columns(&self, other: &Self) -> bool {
        let within = |few: &Self, many: &Self| {
            let may_be_fewer = !few.events.is_empty() || many.events.is_empty();
            let is_shared = |ours: &Tally<1>| many.columns.iter().any(|theirs| same(ours, theirs));
            may_be_fewer && few.columns.iter().all(is_shared)
        };
        within(self, other) || within(other, self)
    }
}

fn events(model: &Model, evaluator: &mut Evaluator, point: &[f64]) -> Tally<4> {
    let mut events = Tally::new();
    for observation in &model.plan().observations {
        let seen = Seen::new(model, evaluator, observation);
        let rows = Some(observation.rows);
        let is_density = &evaluator.columns(&observation.is_density, rows, point, None, None)[0];
        // A count y is the event y..y + 1, so it compares with a continuous model of that interval.
        let cell = f64::from(observation.measure == Measure::Discrete);
        events.extend(seen.rows().map(|row| {
            let event =
                [seen.lower[row], seen.upper[row] + cell, seen.exposure[row], is_density[row]];
            (event, seen.frequency[row])
        }));
    }
    events
}

/// The declared columns but for weights, or the declared scalars if there are no columns.
fn declared_columns(model: &Model) -> Vec<Tally<1>> {
    let plan = model.plan();
    let of_kind = |kind| (0..plan.data.len()).filter(move |&data| plan.data[data].kind == kind);
    let tally = |data: usize| {
        let has_column = |rows: usize| plan.row_sets[rows].members.contains(&Member::Data(data));
        let term = plan.terms.iter().position(|term| {
            term.role.is_likelihood() && term.rowwise.rows.is_some_and(has_column)
        });
        let weights = term.and_then(|term| model.weights(term));
        let rows = model.column(data).iter().enumerate();
        let rows = rows.map(|(row, &value)| ([value], weights.map_or(1.0, |weights| weights[row])));
        rows.filter(|&(_, frequency)| frequency > 0.0).collect()
    };
    let is_weight = |data| plan.terms.iter().any(|term| term.weight == Some(data));
    match of_kind(DataKind::Column).next() {
        Some(_) => of_kind(DataKind::Column).filter(|&data| !is_weight(data)).map(tally).collect(),
        None => of_kind(DataKind::Scalar).map(|data| vec![([model.constant(data)], 1.0)]).collect(),
    }
}

fn offset(model: &Model, evaluator: &mut Evaluator, point: &[f64]) -> f64 {
    let mut sum = 0.0;
    for (index, term) in model.plan().terms.iter().enumerate() {
        if term.role == Role::CustomLikelihood && term.parameters.is_empty() {
            let weight = |row: usize| model.weights(index).map_or(1.0, |weights| weights[row]);
            evaluator.rows(Rowwise::Term(index), point, Order::Value, &mut |block| {
                let rows = block.values.iter().zip(block.first_row..);
                sum += rows.map(|(value, row)| value * weight(row)).sum::<f64>();
            });
        }
    }
    sum
}

fn sorted<const N: usize>(mut tally: Tally<N>) -> Tally<N> {
    // Adding 0 turns −0 into 0.
    let order = |a: &f64, b: &f64| (a + 0.0).total_cmp(&(b + 0.0));
    tally.sort_unstable_by(|(a, _), (b, _)| {
        let mut orders = a.iter().zip(b).map(|(a, b)| order(a, b));
        orders.find(|order| order.is_ne()).unwrap_or(std::cmp::Ordering::Equal)
    });
    tally
}

fn close(a: f64, b: f64, tolerance: f64) -> bool {
    a == b || (a.is_nan() && b.is_nan()) || (a - b).abs() <= tolerance * a.abs().min(b.abs())
}

/// Whether two sorted tallies hold the same values equally often, however they split them into rows.
fn same<const N: usize>(mut ours: &[([f64; N], f64)], mut theirs: &[([f64; N], f64)]) -> bool {
    while let Some(&(value, _)) = ours.first() {
        let take = |tally: &mut &[([f64; N], f64)]| {
            let is_value = |(other, _): &&([f64; N], f64)| {
                value.iter().zip(other).all(|(&a, &b)| close(a, b, ROUNDING))
            };
            let (run, rest) = tally.split_at(tally.iter().take_while(is_value).count());
            *tally = rest;
            run.iter().map(|(_, frequency)| frequency).sum::<f64>()
        };
        if !close(take(&mut ours), take(&mut theirs), 1e-9) {
            return false;
        }
    }
    theirs.is_empty()
}
