//! The Jacobian of each input in the coordinates, as a list of simple strands.

use wilks_plan::{Coefficient, Input, Partials, Plan, Shape};

use super::binding::Store;
use super::compiled::Item;
use crate::data::Shared;
use crate::{Error, ErrorKind, Result};

/// What a strand has for each row.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Values {
    Ones,
    Column(usize),
    /// A reading's partial at a position.
    State(usize, usize),
}

/// Which of some consecutive coordinates each row belongs to.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Levels {
    /// In the store.
    pub codes: usize,
    pub count: usize,
}

/// Part of an input's Jacobian: a row's slope in coordinate `first` + its level is `scale` × its value.
#[derive(Clone, Copy)]
pub(super) struct Strand {
    /// Past the last coordinate, it numbers the totals.
    pub first: usize,
    pub scale: f64,
    pub values: Values,
    pub levels: Option<Levels>,
}

impl Strand {
    pub const fn dense(first: usize, values: Values) -> Self {
        Self { first, scale: 1.0, values, levels: None }
    }
}

/// An input's strands, of which the leading `dense` have no levels.
#[derive(Clone, Copy)]
pub(super) struct Jacobian<'a> {
    pub strands: &'a [Strand],
    pub dense: usize,
}

/// The strands of every input.
#[derive(Clone, Default)]
pub(super) struct Strands {
    all: Vec<Strand>,
    /// Where each predictor's and then each reading's strands end, and how many are dense.
    ends: Vec<(usize, usize)>,
    parameters: usize,
    totals: usize,
    predictors: usize,
}

impl Strands {
    /// `offsets` has each parameter's first coordinate, and then their number. The matrices'
    /// columns, and codes for the levels, are added to `store`.
    pub fn new<'a>(
        plan: &Plan,
        items: &[Item<'a>],
        offsets: &[usize],
        store: &mut Store<'a>,
    ) -> Result<Self> {
        let (parameters, totals) = (plan.parameters.len(), plan.totals.len());
        let scalars =
            offsets[..parameters].iter().copied().chain((offsets[parameters]..).take(totals));
        let terms: usize = plan.predictors.iter().map(|predictor| predictor.terms.len()).sum();
        let mut all =
            Vec::with_capacity(parameters + totals + terms + store.columns.len() - plan.columns);
        all.extend(scalars.map(|first| Strand::dense(first, Values::Ones)));
        let mut ends = Vec::new();
        for predictor in &plan.predictors {
            let start = all.len();
            for term in &predictor.terms {
                let parameter = term.coefficient.parameter();
                let (first, count) =
                    (offsets[parameter], offsets[parameter + 1] - offsets[parameter]);
                let values = term.column.map_or(Values::Ones, Values::Column);
                let strand = Strand { first, scale: term.scale, values, levels: None };
                let mut by_level = |codes: Shared<'a, u32>| {
                    store.codes.push(codes);
                    Strand {
                        levels: Some(Levels { codes: store.codes.len() - 1, count }),
                        ..strand
                    }
                };
                match term.coefficient {
                    Coefficient::Scalar(_) => all.push(strand),
                    Coefficient::Elements(_) => {
                        all.push(by_level((0..count as u32).collect::<Vec<_>>().into()))
                    }
                    Coefficient::Gather { factor: data, .. } => {
                        let Item::Factor(factor) = &items[data] else {
                            unreachable!("the compiler checked")
                        };
                        all.push(by_level(match matched(plan, items, data, parameter)? {
                            None => factor.shared_codes().clone(),
                            Some(to) => factor
                                .codes()
                                .iter()
                                .map(|&code| to[code as usize] as u32)
                                .collect::<Vec<_>>()
                                .into(),
                        }));
                    }
                    Coefficient::Dot { matrix: data, .. } => {
                        let Item::Matrix(matrix) = &items[data] else {
                            unreachable!("the compiler checked")
                        };
                        let to = matched(plan, items, data, parameter)?;
                        let stored = store.matrices[data];
                        all.extend((0..matrix.columns().len()).map(|at| Strand {
                            first: first + to.as_ref().map_or(at, |to| to[at]),
                            values: Values::Column(stored + at),
                            ..strand
                        }));
                    }
                }
            }
            all[start..].sort_by_key(|strand| strand.levels.is_some());
            ends.push((all.len(), all[start..].partition_point(|strand| strand.levels.is_none())));
        }
        if let Some(ode) = &plan.ode {
            let layout = Partials(ode.parameters.len());
            for reading in 0..ode.readings.len() {
                let strand = |(at, &parameter): (usize, &usize)| {
                    Strand::dense(offsets[parameter], Values::State(reading, layout.first(at)))
                };
                all.extend(ode.parameters.iter().enumerate().map(strand));
                ends.push((all.len(), layout.0));
            }
        }
        Ok(Self { all, ends, parameters, totals, predictors: plan.predictors.len() })
    }

    pub fn of(&self, input: Input) -> Jacobian<'_> {
        let scalar = |at: usize| Jacobian { strands: &self.all[at..=at], dense: 1 };
        let listed = |at: usize| {
            let start = at
                .checked_sub(1)
                .map_or(self.parameters + self.totals, |before| self.ends[before].0);
            Jacobian { strands: &self.all[start..self.ends[at].0], dense: self.ends[at].1 }
        };
        match input {
            Input::Parameter(parameter) => scalar(parameter),
            Input::Total(total) => scalar(self.parameters + total),
            Input::Predictor(predictor) => listed(predictor),
            Input::State(reading) => listed(self.predictors + reading),
        }
    }
}

/// For each column or level of `data`, the element of `parameter` with its name; `None` if in order.
fn matched(
    plan: &Plan,
    items: &[Item],
    data: usize,
    parameter: usize,
) -> Result<Option<Vec<usize>>> {
    let Shape::Vector { data: own, .. } = plan.parameters[parameter].shape else {
        unreachable!("the compiler checked")
    };
    if own == data {
        return Ok(None);
    }
    let (name, vector) = (&plan.data[data].name, &plan.parameters[parameter].name);
    let ((names, count), (known, wanted)) = (items[data].elements(), items[own].elements());
    if count != wanted
        && (matches!(items[data], Item::Matrix(_)) && count < wanted || names.zip(known).is_none())
    {
        return Err(Error::data(format!(
            "`{name}` has {count} columns but `{vector}` has {wanted} elements; give it a column for each"
        )));
    }
    let Some((names, known)) = names.zip(known) else { return Ok(None) };
    let positions: std::collections::HashMap<&String, usize> = known.iter().zip(0..).collect();
    let position = |level: &String| {
        let what = format!("element of `{vector}` in `{name}`,");
        positions
            .get(level)
            .copied()
            .ok_or_else(|| Error::unknown(ErrorKind::Data, &what, level, known))
    };
    names.iter().map(position).collect::<Result<_>>().map(Some)
}
