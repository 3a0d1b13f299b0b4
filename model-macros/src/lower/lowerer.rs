//! The state of lowering: what is known so far, the mistakes found, and the limits on work.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fmt::Display;

use super::Lowered;
use super::hypothesis::Hypothesis;
use super::names::{Global, Local};
use super::notes::{Notes, Setting};
use super::ode::Clock;
use super::value::Scope;
use crate::families::Check;
use crate::graph::{self, Node};
use crate::syntax::{Name, Place};

/// The most operations in a model, with its functions written out.
const MOST_NODES: usize = 100_000;
/// The most steps in writing them out, which a function that calls another twice doubles.
const MOST_STEPS: usize = 1_000_000;

/// A mistake has been reported. What depends on it stays silent, so that there is no cascade.
#[derive(Clone, Copy)]
pub struct Reported;

pub type Outcome<T> = Result<T, Reported>;

/// A condition that encloses the statements being lowered.
pub struct Branch {
    pub condition: Node,
    pub side: bool,
    pub notes: Notes,
}

#[derive(Default)]
pub struct Lowerer<'t> {
    pub model: Lowered,
    pub errors: Vec<syn::Error>,
    reported: HashSet<String>,
    /// Whether a statement was left out of the model.
    pub is_incomplete: bool,

    pub globals: HashMap<&'t str, Global<'t>>,
    pub locals: Vec<Local<'t>>,
    pub scope: Scope,
    /// Every name that some `let` or `report` defines, in sight or not.
    pub defined: HashSet<&'t str>,
    /// Where each parameter and each state was first named.
    pub parameter_names: Vec<&'t Name>,
    pub state_names: Vec<&'t Name>,

    pub notes: Notes,
    pub branches: Vec<Branch>,
    pub has_ode: bool,
    /// Inside an `ode` block, its time.
    pub clock: Option<Clock>,
    /// What stands for the initial time in checks until the whole model is lowered.
    pub initial_time: Option<Node>,
    /// The observations in branches that an integer parameter decides.
    pub hypotheses: Vec<Hypothesis>,
    /// The nodes known to be 0 or 1.
    pub booleans: HashSet<Node>,
    /// For each vector parameter, its first use by element beside a column or another vector.
    pub mixed_vectors: BTreeMap<usize, Name>,
    /// For each prior on a vector, that vector and an argument that sets the prior's spread.
    pub prior_spreads: Vec<(usize, Node, Place)>,

    pub depth: usize,
    steps: usize,
    is_too_large: bool,
}

impl Lowerer<'_> {
    /// Reports a mistake, once, though it be in a function that is called twice.
    pub fn report(&mut self, place: Place, message: impl Display) -> Reported {
        if self.reported.insert(format!("{place:?}{message}")) {
            self.errors.push(place.error(message));
        }
        Reported
    }

    pub fn fail<T>(&mut self, place: Place, message: impl Display) -> Outcome<T> {
        Err(self.report(place, message))
    }

    /// Counts work against the limits.
    pub fn spend(&mut self, steps: usize, place: Place) -> Outcome<()> {
        self.steps += steps;
        match self.steps > MOST_STEPS || graph::size() > MOST_NODES {
            true => self.too_large(place, format!("{MOST_NODES} operations")),
            false if self.is_too_large => Err(Reported),
            false => Ok(()),
        }
    }

    /// Gives up on the whole model.
    pub fn too_large<T>(&mut self, place: Place, limit: String) -> Outcome<T> {
        if std::mem::replace(&mut self.is_too_large, true) {
            return Err(Reported);
        }
        self.fail(
            place,
            format!(
                "with its functions written out, the model passes the limit of {limit} here; put \
                 repeated terms in a matrix or factor, and name repeated calls with `let`"
            ),
        )
    }

    /// What `lower` gives, with the notes that it made kept apart.
    pub fn apart<T>(&mut self, lower: impl FnOnce(&mut Self) -> Outcome<T>) -> Outcome<(T, Notes)> {
        let outer = std::mem::take(&mut self.notes);
        let lowered = lower(self);
        let own = std::mem::replace(&mut self.notes, outer);
        Ok((lowered?, own))
    }

    /// Lowers every item, so that each reports its own mistakes.
    pub fn each<I, T>(
        &mut self,
        items: impl IntoIterator<Item = I>,
        mut lower: impl FnMut(&mut Self, I) -> Outcome<T>,
    ) -> Outcome<Vec<T>> {
        let outcomes: Vec<_> = items.into_iter().map(|item| lower(self, item)).collect();
        outcomes.into_iter().collect()
    }

    /// Notes a check for binding to make, unless literals already fail it.
    pub fn require(&mut self, check: Check, place: Place) -> Outcome<()> {
        if !check.holds.is(0.0) {
            self.notes.require(check);
            return Ok(());
        }
        let Check { subject, value, problem, .. } = check;
        match value.as_number() {
            Some(number) if subject.parse() != Ok(number) => {
                self.fail(place, format!("`{subject}` is {number}, {problem}"))
            }
            _ => self.fail(place, format!("this is {subject}, {problem}")),
        }
    }

    /// Accepts the notes of an expression that the model uses.
    pub fn settle(&mut self, notes: Notes, setting: Setting) -> Outcome<()> {
        for &data in &notes.complete {
            self.model.data[data].may_be_open = false;
        }
        if notes.columns.len() + notes.vectors.len() > 1 {
            for (parameter, name) in notes.vectors {
                self.mixed_vectors.entry(parameter).or_insert(name);
            }
        }
        self.model.checks.extend(notes.checks.into_values());
        match notes.reductions.last_key_value() {
            Some((&needed, function)) if needed > setting => self.fail(
                function.place,
                match needed {
                    _ if function.text.ends_with(']') => format!(
                        "`{function}` picks one element, which only `report`, `loglik +=` and \
                         `logprior +=` allow; index by the factor instead"
                    ),
                    Setting::Report => format!(
                        "this `{function}` depends on parameters, which only a `report` allows; \
                         take it of data alone"
                    ),
                    _ => format!(
                        "this `{function}` over rows depends on parameters, which only `report`, \
                         `loglik +=` and `logprior +=` allow; take it of data alone, or write the \
                         term with `loglik +=`"
                    ),
                },
            ),
            _ => Ok(()),
        }
    }
}
