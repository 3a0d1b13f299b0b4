//! Differential equations, integrated with their sensitivities.
