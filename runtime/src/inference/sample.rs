//! A model's likelihood as a sample: which rows are independent observations, and how often each
//! occurs.

use wilks_plan::{Input, Member, Role, Term};

use super::Fit;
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
    pub row_count: usize,
    /// `None` where every row is one observation.
    frequencies: Option<Vec<f64>>,
}

impl Layer {
    /// How many observations a row stands for, which is 0 if no statement applies to it.
    pub fn frequency(&self, row: usize) -> f64 {
        self.frequencies.as_ref().map_or(1.0, |frequencies| frequencies[row])
    }

    pub fn frequencies(&self) -> impl Iterator<Item = f64> {
        (0..self.row_count).map(|row| self.frequency(row))
    }
}

impl Stratum {
    /// The number of observations.
    pub fn size(&self) -> f64 {
        let size = |layer: &Layer| match &layer.frequencies {
            Some(frequencies) => frequencies.iter().sum(),
            None => layer.row_count as f64,
        };
        self.layers.iter().map(size).sum()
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
            let (row_count, frequencies) = (stratum.row_count, self.frequencies(index));
            let has_same_weights =
                |layer: &&mut Layer| model.weights(layer.terms[0]) == model.weights(index);
            match stratum.layers.iter_mut().find(has_same_weights) {
                Some(layer) => {
                    layer.terms.push(index);
                    layer.frequencies =
                        layer.frequencies.take().zip(frequencies).map(|(old, new)| {
                            old.into_iter().zip(new).map(|(old, new)| old.max(new)).collect()
                        });
                }
                None => stratum.layers.push(Layer { terms: vec![index], row_count, frequencies }),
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

    /// A term's weights, with 0 on the rows that no branch takes, unless all are 1.
    fn frequencies(&self, index: usize) -> Option<Vec<f64>> {
        let (term, weights) = (&self.model.plan().terms[index], self.model.weights(index));
        let Some(taken) = term.taken.as_ref().filter(|_| term.role == Role::Observed) else {
            return weights.map(<[f64]>::to_vec);
        };
        let columns = self.evaluator().columns(taken, term.rowwise.rows, self.point(), None, None);
        let mut taken = columns.into_iter().next()?;
        taken
            .iter_mut()
            .zip(weights.into_iter().flatten())
            .for_each(|(own, weight)| *own *= weight);
        Some(taken)
    }
}

/// Whether a term is part of the likelihood and has parameters.
pub(super) fn is_informative(term: &Term) -> bool {
    term.role.is_likelihood() && !term.parameters.is_empty()
}
