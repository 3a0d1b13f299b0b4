//! [`Model`]: a binding, with the terms that count and the state of each coordinate.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use wilks_plan::{Derivation, Member, Plan, Role, Shape, Side, Term};

use super::binding::Binding;
use super::compiled::{Compiled, Datum};
use super::coordinates::{self, Coordinate, State};
use super::term::{BoundTerm, Selection};
use crate::{Error, Result};

/// A likelihood with its priors and data, as [`model!`](crate::model) makes it.
///
/// It borrows its data, and is cheap to clone. [`Model::fit`] fits it.
#[derive(Clone)]
pub struct Model<'a> {
    pub(super) binding: Arc<Binding<'a>>,
    /// One for each of the plan's terms, but `None` for a prior that has been dropped.
    pub(super) terms: Arc<[Option<Arc<BoundTerm>>]>,
    pub(super) coordinates: Arc<[Coordinate]>,
}

impl<'a> Model<'a> {
    pub(super) fn bind(compiled: &'static Compiled, data: Vec<Datum<'a>>) -> Result<Self> {
        let items = data.into_iter().map(|datum| datum.0).collect::<Result<_>>()?;
        let binding = Arc::new(Binding::new(compiled, items)?);
        let coordinates = coordinates::declared(&binding)?;
        let terms = (0..binding.plan.terms.len())
            .map(|term| bind_term(&binding, term, &coordinates))
            .collect();
        let model = Self::assemble(binding, terms, coordinates);
        model.check_unwitnessed()?;
        model.refuse_no_rows()?;
        Ok(model)
    }

    /// The model with these parts, and with the bounds and unused coordinates that its terms imply.
    pub(super) fn assemble(
        binding: Arc<Binding<'a>>,
        terms: Arc<[Option<Arc<BoundTerm>>]>,
        mut coordinates: Vec<Coordinate>,
    ) -> Self {
        let plan = binding.plan;
        let counted = || {
            plan.terms.iter().zip(&*terms).filter_map(|(term, bound)| Some((term, bound.as_ref()?)))
        };
        for (parameter, declared) in plan.parameters.iter().enumerate() {
            let own = &mut coordinates[binding.offsets[parameter]..binding.offsets[parameter + 1]];
            if !counted().any(|(term, _)| term.parameters.contains(&parameter)) {
                let free =
                    own.iter_mut().filter(|own| matches!(own.state, State::Free | State::Integer));
                free.for_each(|own| own.state = State::Unused);
            }
            let is_continuous = declared.shape != Shape::Integer;
            for own in own.iter_mut().filter(|own| is_continuous && own.state != State::Baseline) {
                (own.lower, own.upper) =
                    (binding.constants[declared.lower], binding.constants[declared.upper]);
                // An element that is held has lost its prior.
                let is_held = matches!(own.state, State::Fixed(_));
                let edges = counted()
                    .filter(|(term, _)| !(is_held && term.role == Role::Prior(parameter)))
                    .flat_map(|(term, bound)| term.edges.iter().zip(&bound.edges));
                for (edge, &bound) in edges.filter(|(edge, _)| edge.parameter == parameter) {
                    match edge.side {
                        Side::Lower => own.lower = own.lower.max(bound),
                        Side::Upper => own.upper = own.upper.min(bound),
                    }
                }
            }
        }
        Self { binding, terms, coordinates: coordinates.into() }
    }

    /// Makes the checks that were put off, unless their witness shows that they hold.
    fn check_unwitnessed(&self) -> Result<()> {
        for derivation in &self.plan().derivations {
            let Derivation::Checks { witness: Some((term, pass)), .. } = *derivation else {
                continue;
            };
            let planned = &self.plan().terms[term].passes[pass].formula;
            let mut passes = self.terms[term].iter().flat_map(|bound| &bound.passes);
            let bound = passes.find(|bound| std::ptr::eq(bound.formula, planned));
            if !bound.is_some_and(|bound| bound.statistics.iter().all(|own| own.is_finite())) {
                self.binding.check(derivation)?;
            }
        }
        Ok(())
    }

    fn refuse_no_rows(&self) -> Result<()> {
        if let Some(at) = self.coordinates.iter().position(|own| own.lower > own.upper) {
            let (name, Coordinate { lower, upper, .. }) = (self.name(at), &self.coordinates[at]);
            return Err(Error::data(format!(
                "no value of `{name}` allows the data: with its declared range and any prior, it must be at least {lower} and at most {upper}"
            )));
        }
        let mut weighted = self.counted().filter(|(term, _)| term.role.is_likelihood()).peekable();
        if weighted.peek().is_some() && weighted.all(|(_, bound)| bound.selection.len() == 0) {
            return Err(Error::data("every weight is 0; a model needs some data"));
        }
        Ok(())
    }

    /// The terms that count.
    pub(super) fn counted(&self) -> impl Iterator<Item = (&'static Term, &BoundTerm)> {
        self.plan()
            .terms
            .iter()
            .zip(&*self.terms)
            .filter_map(|(term, bound)| Some((term, &**bound.as_ref()?)))
    }

    /// The free continuous parameters, in declared order: the order of every `theta`.
    pub fn names(&self) -> Vec<&str> {
        self.free().map(|at| self.name(at)).collect()
    }

    /// The derived formulas, and what is computed once, once an evaluation, and once a row.
    pub fn explain(&self) -> String {
        self.plan().explanation.clone()
    }

    /// The same model with its own copy of the data, so that it can outlive them.
    pub fn into_owned(self) -> Model<'static> {
        let Self { binding, terms, coordinates } = self;
        Model { binding: Arc::new(Arc::unwrap_or_clone(binding).into_owned()), terms, coordinates }
    }

    pub(super) fn free(&self) -> impl Iterator<Item = usize> {
        (0..self.coordinates.len()).filter(|&at| self.coordinates[at].state == State::Free)
    }

    pub(crate) fn plan(&self) -> &'static Plan {
        self.binding.plan
    }

    pub(crate) fn coordinates(&self) -> &[Coordinate] {
        &self.coordinates
    }

    /// A coordinate's name, such as `rate` or `beta[age]`. Names are built on first use.
    pub(crate) fn name(&self, coordinate: usize) -> &str {
        &self.binding.names()[coordinate]
    }

    /// The coordinate with this name, if any.
    pub(crate) fn find(&self, name: &str) -> Option<usize> {
        let stem = name.split_once('[').map_or(name, |(stem, _)| stem);
        let parameter = self.plan().parameters.iter().position(|declared| declared.name == stem)?;
        match self.plan().parameters[parameter].shape {
            Shape::Vector { .. } => self.span(parameter).find(|&at| self.name(at) == name),
            Shape::Scalar | Shape::Integer => {
                (stem == name).then(|| self.binding.offsets[parameter])
            }
        }
    }

    /// The coordinates of a declared parameter.
    pub(crate) fn span(&self, parameter: usize) -> Range<usize> {
        self.binding.offsets[parameter]..self.binding.offsets[parameter + 1]
    }

    /// Whether a term counts, as all do but dropped priors.
    pub(crate) fn counts(&self, term: usize) -> bool {
        self.terms[term].is_some()
    }

    /// Whether any prior still counts.
    pub(crate) fn has_prior(&self) -> bool {
        self.counted().any(|(term, _)| !term.role.is_likelihood())
    }

    /// The number of observations, as `Fit::n` defines it.
    pub(crate) fn observation_count(&self) -> f64 {
        let role = if self.plan().observations.is_empty() {
            Role::CustomLikelihood
        } else {
            Role::Observed
        };
        let count = |(term, bound): (&Term, &BoundTerm)| {
            let Some(rows) = term.rowwise.rows else { return 0.0 };
            let (selection, weights) = (&bound.selection, bound.selection.weights(&self.binding));
            let taken = term
                .taken
                .as_ref()
                .map(|taken| self.binding.data_columns(taken, Some(rows), false).swap_remove(0));
            if weights.is_none() && taken.is_none() {
                return selection.len() as f64;
            }
            let count = |at| {
                weights.map_or(1.0, |own| own[at])
                    * taken.as_ref().map_or(1.0, |own| own[selection.row(at)])
            };
            (0..selection.len()).map(count).sum()
        };
        self.counted().filter(|(term, _)| term.role == role).map(count).sum()
    }

    /// The length of a row set.
    pub(crate) fn row_count(&self, rows: usize) -> usize {
        self.binding.lengths[rows]
    }

    /// The most rows that one evaluation sweeps, after statistics and repeated rows have collapsed.
    pub(crate) fn swept_rows(&self) -> usize {
        self.counted().map(|(_, bound)| bound.swept_rows()).max().unwrap_or(0)
    }

    /// A declared or derived column.
    pub(crate) fn column(&self, column: usize) -> &[f64] {
        &self.binding.store.columns[column]
    }

    /// A declared or derived constant.
    pub(crate) fn constant(&self, constant: usize) -> f64 {
        self.binding.constants[constant]
    }

    /// The weight of each row of a term's row set, or `None` if all are 1.
    pub(crate) fn weights(&self, term: usize) -> Option<&[f64]> {
        let rows = self.row_count(self.plan().terms[term].rowwise.rows?);
        self.terms[term].as_ref()?.weights(&self.binding, rows)
    }

    /// The names of a row set's rows, if they are the named elements of a vector parameter.
    pub(crate) fn row_names(&self, rows: usize) -> Option<&[String]> {
        self.plan().row_sets[rows].members.iter().find_map(|member| match *member {
            Member::Elements(parameter) => match self.plan().parameters[parameter].shape {
                Shape::Vector { data, .. } => self.binding.items[data].elements().0,
                Shape::Scalar | Shape::Integer => None,
            },
            Member::Data(_) => None,
        })
    }
}

/// A term on the rows that the user gave it. A prior leaves out what is held, and may leave nothing.
pub(super) fn bind_term(
    binding: &Binding,
    number: usize,
    coordinates: &[Coordinate],
) -> Option<Arc<BoundTerm>> {
    let term = &binding.plan.terms[number];
    let own =
        |parameter: usize| &coordinates[binding.offsets[parameter]..binding.offsets[parameter + 1]];
    let is_held = |own: &Coordinate| matches!(own.state, State::Fixed(_) | State::Baseline);
    let subjects = match &term.role {
        Role::Observed | Role::CustomLikelihood => &[],
        Role::Prior(parameter) => std::slice::from_ref(parameter),
        Role::CustomPrior => &term.parameters[..],
    };
    if !subjects.is_empty() && subjects.iter().all(|&parameter| own(parameter).iter().all(is_held))
    {
        return None;
    }
    let members = term.rowwise.rows.map_or(&[][..], |rows| &binding.plan.row_sets[rows].members);
    let vectors: Vec<usize> = subjects
        .iter()
        .copied()
        .filter(|&subject| members.contains(&Member::Elements(subject)))
        .collect();
    let selection = if vectors.iter().any(|&vector| own(vector).iter().any(is_held)) {
        let weight = |row: usize| {
            let is_free = vectors.iter().any(|&vector| !is_held(&own(vector)[row]));
            f64::from(is_free)
                * term.weight.map_or(1.0, |column| binding.store.columns[column][row])
        };
        Selection::weighted(&(0..own(vectors[0]).len()).map(weight).collect::<Vec<_>>())
    } else {
        Selection::declared(binding, term)
    };
    Some(Arc::new(BoundTerm::new(binding, number, selection, true)))
}

impl fmt::Debug for Model<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Model").field("names", &self.names()).finish_non_exhaustive()
    }
}
