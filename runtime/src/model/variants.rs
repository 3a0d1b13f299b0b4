//! Models made from a model: with a start, a parameter held, no priors, or other rows.

use std::sync::Arc;

use wilks_plan::{Derivation, Member, Shape};

use super::binding::Binding;
use super::coordinates::State;
use super::handle::bind_term;
use super::term::{BoundTerm, Selection};
use super::{Model, Settings};
use crate::{Error, ErrorKind, Result};

/// The most rows that weights may stand for when each needs a row of its own.
const MOST_EXPANDED: f64 = 1e8;

impl<'a> Model<'a> {
    /// A new model whose fit starts `name` at `value`. A vector's name sets every element.
    ///
    /// # Errors
    /// If the name is unknown, or the value is outside its range.
    pub fn start(&self, name: &str, value: f64) -> Result<Self> {
        let mut coordinates = self.coordinates.to_vec();
        for at in self.settable(name, "start", value)? {
            coordinates[at].start = Some(value);
        }
        Ok(Self { coordinates: coordinates.into(), ..self.clone() })
    }

    /// A new model with `name` held at `value`, and its prior dropped. A vector's name holds every element.
    ///
    /// # Errors
    /// If the name is unknown, or the value is outside its range.
    pub fn fix(&self, name: &str, value: f64) -> Result<Self> {
        let (held, mut coordinates) =
            (self.settable(name, "fixed value", value)?, self.coordinates.to_vec());
        held.iter().for_each(|&at| coordinates[at].state = State::Fixed(value));
        let parameter = held.first().map(|&at| coordinates[at].parameter);
        let terms = self.plan().terms.iter().zip(&*self.terms).enumerate().map(
            |(number, (term, bound))| {
                let is_affected = !term.role.is_likelihood()
                    && parameter.is_some_and(|own| term.parameters.contains(&own));
                if is_affected && bound.is_some() {
                    bind_term(&self.binding, number, &coordinates)
                } else {
                    bound.clone()
                }
            },
        );
        let terms = terms.collect();
        Ok(Self::assemble(self.binding.clone(), terms, coordinates))
    }

    /// The coordinates that `name` stands for, each of which can take `value` as its `what`.
    fn settable(&self, name: &str, what: &str, value: f64) -> Result<Vec<usize>> {
        let parameters = &self.plan().parameters;
        let is_baseline = |at: &usize| self.coordinates[*at].state == State::Baseline;
        let named: Vec<usize> =
            match (self.find(name), parameters.iter().position(|declared| declared.name == name)) {
                (Some(at), _) if is_baseline(&at) => {
                    return Err(Error::usage(format!(
                        "`{name}` is the baseline, which is held at 0"
                    )));
                }
                (Some(at), _) => vec![at],
                (None, Some(vector)) => self.span(vector).filter(|at| !is_baseline(at)).collect(),
                (None, None) if self.plan().reports.iter().any(|report| report.name == name) => {
                    return Err(Error::usage(format!(
                        "`{name}` is a report; only a parameter has a {what}"
                    )));
                }
                (None, None) => {
                    return Err(Error::unknown(
                        ErrorKind::Usage,
                        "parameter",
                        name,
                        self.binding.names(),
                    ));
                }
            };
        // A prior's support is no limit here, as `fix` and `mle` drop the prior.
        let ranges = self.without_priors().coordinates;
        for &at in &named {
            let declared = &parameters[self.coordinates[at].parameter];
            ranges[at].admit(name, what, value, declared.shape == Shape::Integer)?;
            if value.is_infinite() && !(declared.has_limit && value > 0.0) {
                return Err(Error::usage(format!("the {what} of `{name}` must be finite")));
            }
        }
        Ok(named)
    }

    pub(crate) fn without_priors(&self) -> Self {
        let terms = self.plan().terms.iter().zip(&*self.terms);
        let terms = terms.map(|(term, bound)| bound.clone().filter(|_| term.role.is_likelihood()));
        Self::assemble(self.binding.clone(), terms.collect(), self.coordinates.to_vec())
    }

    /// The terms, on other rows where `select` gives some.
    fn reselected(
        &self,
        parallel: bool,
        mut select: impl FnMut(usize, &BoundTerm) -> Option<Selection>,
    ) -> Arc<[Option<Arc<BoundTerm>>]> {
        let term = |(number, bound): (usize, &Option<Arc<BoundTerm>>)| {
            let Some(selection) = select(number, bound.as_ref()?) else { return bound.clone() };
            Some(Arc::new(BoundTerm::new(&self.binding, number, selection, parallel)))
        };
        self.terms.iter().enumerate().map(term).collect()
    }

    /// The model on about `rows` rows of each larger term, a fixed spread of them, with weights
    /// scaled up so that its objective estimates this one's. Only for `Evaluator::evaluate`.
    pub(crate) fn subsample(&self, rows: usize, settings: Settings) -> Self {
        let terms = self.reselected(settings.parallel, |number, bound| {
            let term = &self.plan().terms[number];
            (term.role.is_likelihood() && bound.swept_rows() > rows)
                .then(|| bound.selection.thinned(&self.binding, rows))
        });
        Self { terms, ..self.clone() }
    }

    /// The model with new weights for each term where `weights` has some, in place of the user's.
    /// Bounds from support edges follow; the user's own reductions, such as `mean(x)`, stay.
    pub(crate) fn reweighted(&self, weights: Vec<Option<Vec<f64>>>) -> Self {
        let terms = self.reselected(false, |number, _| {
            weights.get(number)?.as_deref().map(Selection::weighted)
        });
        Self::assemble(self.binding.clone(), terms, self.coordinates.to_vec())
    }

    /// The same parameters on a binding whose rows have changed.
    fn rebound(&self, binding: Binding<'a>) -> Self {
        let terms = self.terms.iter().enumerate().map(|(term, bound)| {
            bound.as_ref().and_then(|_| bind_term(&binding, term, &self.coordinates))
        });
        let terms = terms.collect();
        Self::assemble(Arc::new(binding), terms, self.coordinates.to_vec())
    }

    /// The model with each weighted row repeated, so that every weight is 1. Fails unless whole.
    pub(crate) fn expanded(&self) -> Result<Self> {
        let mut binding = Binding::clone(&self.binding);
        let observed =
            || self.counted().map(|(term, _)| term).filter(|term| term.role.is_likelihood());
        for (term, weight, rows) in
            observed().filter_map(|term| Some((term, term.weight?, term.rowwise.rows?)))
        {
            let weights = self.column(weight);
            if observed()
                .any(|other| other.rowwise.rows == Some(rows) && other.weight != term.weight)
            {
                return Err(Error::usage(
                    "statements on the same rows have different weights, so a row is not a number of observations",
                ));
            }
            if let Some(row) = weights.iter().position(|weight| weight.fract() != 0.0) {
                return Err(Error::usage(format!(
                    "the weight in row {} is {}, which is not a whole number of observations",
                    row + 1,
                    weights[row]
                )));
            }
            if weights.iter().sum::<f64>() > MOST_EXPANDED {
                let message = format!(
                    "the weights stand for more than {MOST_EXPANDED} observations, the limit for drawing each one"
                );
                return Err(Error::new(ErrorKind::Limit, message));
            }
            let repeats = weights
                .iter()
                .enumerate()
                .flat_map(|(row, &weight)| std::iter::repeat_n(row, weight as usize));
            binding.repeat_rows(rows, &repeats.collect::<Vec<_>>(), weight);
        }
        Ok(self.rebound(binding))
    }

    /// The model with new values in the columns that `Observation::response` names.
    pub(crate) fn with_responses(&self, responses: Vec<(usize, Vec<f64>)>) -> Result<Self> {
        let mut binding = Binding::clone(&self.binding);
        for (column, values) in responses {
            binding.store.columns[column] = values.into();
        }
        let reads_response = |program: &wilks_plan::Program, changed: &[usize]| {
            program.sources.iter().any(
                |source| matches!(source, wilks_plan::Source::Column(own) if changed.contains(own)),
            )
        };
        let mut changed: Vec<usize> = self
            .plan()
            .observations
            .iter()
            .filter_map(|observation| observation.response)
            .collect();
        for derivation in &self.plan().derivations {
            match derivation {
                Derivation::Column { program, column, is_response: false, .. }
                    if reads_response(program, &changed) =>
                {
                    changed.push(*column);
                    binding.derive(derivation)?;
                }
                Derivation::Checks { failures, .. } if reads_response(failures, &changed) => {
                    binding.derive(derivation)?
                }
                _ => {}
            }
        }
        Ok(self.rebound(binding))
    }
}

impl Binding<'_> {
    /// Replaces a row set's rows by `repeats` of them, and its column `weight` by ones.
    fn repeat_rows(&mut self, rows: usize, repeats: &[usize], weight: usize) {
        let set = &self.plan.row_sets[rows];
        let mut columns = set.derived.clone();
        for member in &set.members {
            if let Member::Data(data) = *member {
                let matrix = self.store.matrices[data];
                match &self.items[data] {
                    super::compiled::Item::Matrix(own) => {
                        columns.extend(matrix..matrix + own.columns().len())
                    }
                    _ => columns.push(data),
                }
            }
        }
        for column in columns.into_iter().filter(|&column| column != weight) {
            let old = &self.store.columns[column];
            if !old.is_empty() {
                self.store.columns[column] =
                    repeats.iter().map(|&row| old[row]).collect::<Vec<_>>().into();
            }
        }
        self.store.columns[weight] = vec![1.0; repeats.len()].into();
        for (predictor, _) in
            self.plan.predictors.iter().enumerate().filter(|(_, predictor)| predictor.rows == rows)
        {
            for levels in self
                .strands
                .of(wilks_plan::Input::Predictor(predictor))
                .strands
                .iter()
                .filter_map(|strand| strand.levels)
            {
                let old = &self.store.codes[levels.codes];
                self.store.codes[levels.codes] =
                    repeats.iter().map(|&row| old[row]).collect::<Vec<_>>().into();
            }
        }
        self.lengths[rows] = repeats.len();
    }
}
