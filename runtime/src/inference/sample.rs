//! A model's likelihood as a sample: which rows are independent observations, and how often each
//! occurs.

use wilks_plan::{Input, Member, Role, Term};

use super::Fit;
use super::observed::Seen;
use crate::{Error, Result};

/// The observations on one row set, which are sampled apart from those on others.
pub(super) struct Stratum {
    pub row_count: usize,
    pub layers: Vec<Layer>,
}

/// The terms that have the same rows and weights. A row's terms make up one observation, while
/// terms with other weights, as of successes and of failures, stand for other observations.
pub(super) struct Layer {
    pub terms: Vec<usize>,
    /// How many observations each row stands for, which is 0 if no statement applies to it.
    pub frequency: Vec<f64>,
}

impl Stratum {
    /// The number of observations.
    pub fn size(&self) -> f64 {
        self.layers.iter().flat_map(|layer| &layer.frequency).sum()
    }
}

impl Fit<'_> {
    /// Refuses `what` where `loglik +=` stands beside `~`.
    pub(super) fn check_unmixed(&self, what: &str) -> Result<()> {
        let has = |role| self.model.plan().terms.iter().any(|term| term.role == role);
        if !(has(Role::Observed) && has(Role::CustomLikelihood)) {
            return Ok(());
        }
        Err(Error::usage(format!(
            "`{what}` cannot tell which observations the `loglik +=` beside `~` belongs to; \
             write the likelihood with only one of them"
        )))
    }

    /// The strata for `what`, which estimates variation from the differences between observations.
    pub(super) fn sample(&self, what: &str) -> Result<Vec<Stratum>> {
        self.check_unmixed(what)?;
        let Some(strata) = self.strata() else {
            return Err(Error::usage(format!(
                "`{what}` needs a likelihood that is a sum over rows of data; \
                 write each `loglik +=` for one row, without reductions of parameters"
            )));
        };
        if strata.is_empty() || strata.iter().any(|stratum| stratum.size() < 1.5) {
            return Err(Error::usage(format!(
                "`{what}` needs at least 2 observations in each set of rows; \
                 give a total as rows, or with `weight`"
            )));
        }
        Ok(strata)
    }

    /// The strata, if each term that has parameters is a sum of one piece for each row of data.
    pub(super) fn strata(&self) -> Option<Vec<Stratum>> {
        let (model, plan) = (&self.model, self.model.plan());
        let mut strata = Vec::<(usize, Stratum)>::new();
        let terms = plan.terms.iter().enumerate();
        for (index, term) in terms.filter(|(_, term)| is_informative(term)) {
            let rows = term.rowwise.rows?;
            let is_data = |member: &Member| matches!(member, Member::Data(_));
            let is_total = |input: &Input| matches!(input, Input::Total(_));
            let is_separate = plan.row_sets[rows].members.iter().all(is_data)
                && !term.rowwise.inputs.iter().any(is_total);
            if term.role == Role::CustomLikelihood && !is_separate {
                return None;
            }
            let at = strata.iter().position(|(other, _)| *other == rows).unwrap_or_else(|| {
                strata
                    .push((rows, Stratum { row_count: model.row_count(rows), layers: Vec::new() }));
                strata.len() - 1
            });
            let stratum = &mut strata[at].1;
            let frequency = self.frequency(index, stratum.row_count);
            let has_same_weights =
                |layer: &&mut Layer| model.weights(layer.terms[0]) == model.weights(index);
            match stratum.layers.iter_mut().find(has_same_weights) {
                Some(layer) => {
                    layer.terms.push(index);
                    raise(&mut layer.frequency, &frequency);
                }
                None => stratum.layers.push(Layer { terms: vec![index], frequency }),
            }
        }
        // Beside `~`, a custom term on rows of its own is no sample: it is a determinant, say.
        let is_observed = |stratum: &Stratum| {
            let mut terms = stratum.layers.iter().flat_map(|layer| &layer.terms);
            plan.observations.is_empty()
                || terms.any(|&term| plan.terms[term].role == Role::Observed)
        };
        strata.into_iter().map(|(_, stratum)| is_observed(&stratum).then_some(stratum)).collect()
    }

    fn frequency(&self, term: usize, row_count: usize) -> Vec<f64> {
        let plan = self.model.plan();
        if plan.terms[term].role != Role::Observed {
            return self.model.weights(term).map_or_else(|| vec![1.0; row_count], <[f64]>::to_vec);
        }
        let (mut evaluator, mut frequency) = (self.evaluator(), vec![0.0; row_count]);
        for observation in plan.observations.iter().filter(|observation| observation.term == term) {
            raise(&mut frequency, &Seen::new(&self.model, &mut evaluator, observation).frequency);
        }
        frequency
    }
}

/// Whether a term is part of the likelihood and has parameters.
pub(super) fn is_informative(term: &Term) -> bool {
    term.role.is_likelihood() && !term.parameters.is_empty()
}

fn raise(values: &mut [f64], floors: &[f64]) {
    values.iter_mut().zip(floors).for_each(|(value, &floor)| *value = value.max(floor));
}
