//! Mistakes that only the whole model shows.

use std::collections::BTreeSet;

use proc_macro2::Span;
use wilks_plan::{Member, Role, Shape};

use super::Statement;
use super::lowerer::Lowerer;
use super::ode::reads_state;
use crate::graph::Rows;
use crate::syntax::Place;

impl Lowerer<'_> {
    pub fn audit(&mut self) {
        if self.model.statements.is_empty() {
            self.report(
                Place::of(Span::call_site()),
                "the model has nothing to fit; add a statement such as `y ~ Normal(mu, sigma);`",
            );
            return;
        }
        self.refuse_unused();
        self.refuse_random_effects();
        self.refuse_misaligned_vectors();
    }

    /// The parameters that these statements depend on, through the equations too.
    fn used_by(&self, counts: impl Fn(&Statement) -> bool) -> BTreeSet<usize> {
        let statements = self.model.statements.iter().filter(|statement| counts(statement));
        let mut values: Vec<_> =
            statements.map(|s| s.where_taken(s.contribution.value, 0.0)).collect();
        if values.iter().any(|&value| reads_state(value)) {
            let states = self.model.ode.iter().flat_map(|ode| &ode.states);
            values.extend(states.flat_map(|state| [state.initial, state.rate]));
        }
        values.into_iter().flat_map(|value| value.parameters()).collect()
    }

    fn refuse_unused(&mut self) {
        let mut used = self.used_by(|_| true);
        // A flat prior's density need not mention its parameter.
        used.extend(self.model.statements.iter().filter_map(|statement| match statement.role {
            Role::Prior(parameter) => Some(parameter),
            _ => None,
        }));
        for (parameter, name) in self.parameter_names.clone().into_iter().enumerate() {
            if !used.contains(&parameter) {
                self.report(
                    name.place,
                    format!(
                        "no likelihood or prior depends on the parameter `{name}`; use it in \
                         one, or remove it"
                    ),
                );
            }
        }
    }

    /// With u = 0, the joint density of u ~ Normal(0, tau) grows without bound as tau falls to 0.
    fn refuse_random_effects(&mut self) {
        let mut cleared = self.used_by(|statement| statement.role.is_likelihood());
        for (vector, spread, place) in std::mem::take(&mut self.prior_spreads) {
            let is_continuous = |&p: &usize| self.model.parameters[p].shape != Shape::Integer;
            let free = spread
                .parameters()
                .into_iter()
                .filter(is_continuous)
                .find(|p| !cleared.contains(p));
            if let Some(free) = free {
                cleared.extend(spread.parameters());
                let [u, tau] = [vector, free].map(|parameter| self.parameter_names[parameter]);
                self.report(
                    place,
                    format!(
                        "only priors use `{tau}`, so `{u}` is a random effect, whose joint mode \
                         is degenerate; give `{tau}` a fixed value"
                    ),
                );
            }
        }
    }

    /// A vector may pair with a column of its own length, such as a prior's scales, but not with
    /// the model's rows, nor with a vector over other data.
    fn refuse_misaligned_vectors(&mut self) {
        let observed = self.model.statements.iter().filter(|s| s.role == Role::Observed);
        let mut taken: Vec<Rows> = observed.filter_map(|s| s.rows.map(Rows::canonical)).collect();
        let under = (0..self.model.parameters.len()).filter_map(|p| self.data_under(p));
        taken.extend(under.map(|data| Rows::of_data(data).canonical()));
        for (parameter, name) in std::mem::take(&mut self.mixed_vectors) {
            let rows = Rows::of_elements(parameter).canonical();
            let stranger = rows.members().into_iter().find_map(|member| match member {
                Member::Elements(other)
                    if other < parameter
                        && self.data_under(other) != self.data_under(parameter) =>
                {
                    Some(other)
                }
                _ => None,
            });
            if taken.contains(&rows) {
                self.misplaced_vector(parameter, &name);
            } else if let Some(other) = stranger.map(|other| self.parameter_names[other]) {
                self.report(
                    name.place,
                    format!(
                        "`{name}` and `{other}` have different elements; give each its own \
                         statement, or its own `sum`"
                    ),
                );
            }
        }
    }
}
