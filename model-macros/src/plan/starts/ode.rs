//! Starts for the parameters of differential equations.

use super::recipe::Recipe;
use crate::lower::Ode;

impl Recipe<'_> {
    /// Sets every parameter that the equations use. This comes first, so that the observations can
    /// then treat the states as known.
    pub fn start_equations(&mut self, ode: &Ode) {
        for state in &ode.states {
            for part in [state.initial, state.rate] {
                for parameter in self.unknowns(part) {
                    self.settle_parameter(parameter);
                }
            }
        }
    }
}
