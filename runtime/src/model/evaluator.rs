//! The value and derivatives of a model at a point.

use nalgebra::DMatrix;
use wilks_plan::Order;

use super::work::{At, Job, Wanted, Work, one_row};
use super::{Model, State};

/// How an evaluator works.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Settings {
    /// Whether a large sweep may use the current rayon pool. The bits are the same either way.
    pub parallel: bool,
    /// The relative tolerance for differential equations.
    pub ode_tolerance: f64,
    /// The most steps in one solve.
    pub ode_steps: usize,
}

impl Default for Settings {
    fn default() -> Self {
        Self { parallel: true, ode_tolerance: 1e-9, ode_steps: 20_000 }
    }
}

/// What to evaluate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Quantity {
    /// The negative log-posterior.
    Posterior,
    /// The negative log-likelihood.
    Likelihood,
    /// The negative log-posterior with expected curvature (Gauss-Newton, for Normal rows) in place
    /// of the Hessian, for each term that has `expected`.
    Expected,
    /// How far the walls' slacks fall short of their margins.
    Shortfall,
    /// A report, on one row if it has rows (else 0).
    Report { report: usize, row: usize },
}

/// A value with its derivatives in every coordinate. Those beyond the order asked for are stale.
#[derive(Clone, Debug, Default)]
pub(crate) struct Derivatives {
    pub value: f64,
    pub gradient: Vec<f64>,
    /// Full and symmetric.
    pub hessian: DMatrix<f64>,
}

impl Derivatives {
    pub(super) fn reset(&mut self, size: usize, order: Order) {
        self.value = 0.0;
        self.gradient.clear();
        self.gradient.resize(size, 0.0);
        if order == Order::Hessian && self.hessian.nrows() == size {
            self.hessian.as_mut_slice().fill(0.0);
        } else if order == Order::Hessian {
            self.hessian = DMatrix::zeros(size, size);
        }
    }
}

/// Which of a term's forms an evaluation runs.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Form {
    Passes,
    Rowwise,
}

/// Evaluates one model.
pub(crate) struct Evaluator<'a> {
    pub(super) model: Model<'a>,
    /// The width over which each of `plan.kinks` is rounded off, and then the `softness` of each
    /// of `plan.walls`. All start at 0.
    pub smoothing: Vec<f64>,
    pub(super) work: Work,
}

impl<'a> Model<'a> {
    /// Working memory for evaluations. It is cheap to make, and `Send`.
    pub(crate) fn evaluator(&self, settings: Settings) -> Evaluator<'a> {
        let work = Work::new(&self.binding, settings);
        let smoothing = vec![0.0; self.plan().kinks.len() + self.plan().walls.len()];
        Evaluator { model: self.clone(), smoothing, work }
    }

    /// Gets `work` ready for the jobs of `quantity`. False if the differential equations fail.
    pub(super) fn prepare(&self, work: &mut Work, at: At, quantity: Quantity, form: Form) -> bool {
        if self.plan().ode.is_none() && self.plan().totals.is_empty() {
            return true;
        }
        let (mut wanted, mut is_expected) = (Wanted::default(), quantity == Quantity::Expected);
        self.jobs(quantity, at, form, &mut |job| {
            is_expected &= job.is_expected
                || !job.inputs.iter().any(|input| matches!(input, wilks_plan::Input::State(_)));
            wanted.add(at.binding, &job.kernel.program, job.inputs)
        });
        // Expected curvature has no use for the states' second derivatives.
        let is_first_order = is_expected && self.plan().totals.is_empty();
        let order = if is_first_order { at.order.min(Order::Gradient) } else { at.order };
        work.prepare(At { order, ..at }, &wanted)
    }

    /// Visits the jobs that add up to `quantity`.
    pub(super) fn jobs(&self, quantity: Quantity, at: At, form: Form, visit: &mut dyn FnMut(Job)) {
        let order = at.order;
        if let Quantity::Report { report, row } = quantity {
            let formula = &self.plan().reports[report].formula;
            return visit(Job::plain(formula, order, &one_row(&self.binding, formula, row), 1.0));
        }
        self.wall_jobs(quantity, at, visit);
        for (term, bound) in self.counted().filter(|_| quantity != Quantity::Shortfall) {
            let frame = || bound.rowwise_frame(&self.binding, term);
            match &term.expected {
                _ if quantity == Quantity::Likelihood && !term.role.is_likelihood() => {}
                Some(kernel) if quantity == Quantity::Expected && order == Order::Hessian => {
                    visit(Job {
                        kernel,
                        is_expected: true,
                        ..Job::plain(&term.rowwise, order, frame(), -1.0)
                    });
                }
                _ if form == Form::Rowwise => {
                    visit(Job::plain(&term.rowwise, order, frame(), -1.0))
                }
                _ => {
                    for own in &bound.passes {
                        visit(Job {
                            statistics: &own.statistics,
                            constant_sums: Some(&own.constant_sums),
                            ..Job::plain(own.formula, order, &own.frame, -1.0)
                        });
                    }
                }
            }
        }
    }
}

impl Evaluator<'_> {
    /// A negative log-posterior or likelihood is +∞ where the point is impossible. Declared bounds
    /// are the caller's to keep.
    pub fn evaluate(
        &mut self,
        quantity: Quantity,
        point: &[f64],
        order: Order,
        into: &mut Derivatives,
    ) {
        self.add_up(quantity, point, order, Form::Passes, into);
        if !into.value.is_finite() || !self.has_nan(order, into) {
            return;
        }
        // A derivative met 0 × ∞. Where a parameter on its bound is the cause, the limit is the
        // derivative a hair inside; where the data are, it is 0, as the rowwise kernels have it.
        let value = into.value;
        let inside: Vec<f64> = self
            .model
            .coordinates
            .iter()
            .zip(point)
            .map(|(own, &value)| {
                let hair = 1e-10
                    * if (own.upper - own.lower).is_finite() {
                        own.upper - own.lower
                    } else {
                        value.abs().max(1e-30)
                    };
                match value {
                    _ if !value.is_finite() || own.state != State::Free => value,
                    _ if value == own.lower => value + hair,
                    _ if value == own.upper => value - hair,
                    _ => value,
                }
            })
            .collect();
        self.add_up(quantity, &inside, order, Form::Rowwise, into);
        into.value = value;
    }

    fn has_nan(&self, order: Order, derivatives: &Derivatives) -> bool {
        order > Order::Value
            && self.model.free().any(|at| {
                derivatives.gradient[at].is_nan()
                    || order == Order::Hessian && derivatives.hessian[(at, at)].is_nan()
            })
    }

    fn add_up(
        &mut self,
        quantity: Quantity,
        point: &[f64],
        order: Order,
        form: Form,
        into: &mut Derivatives,
    ) {
        let Self { model, smoothing, work } = self;
        let at = At { binding: &model.binding, point, smoothing, order };
        into.reset(point.len(), order);
        if model.prepare(work, at, quantity, form) {
            model.jobs(quantity, at, form, &mut |job| work.add(at, &job, into));
        } else {
            into.value = f64::NAN;
        }
        if into.value.is_nan() && !matches!(quantity, Quantity::Report { .. }) {
            into.value = f64::INFINITY;
        }
    }

    pub fn settings(&self) -> Settings {
        self.work.settings
    }

    /// Why the last evaluation could not solve the differential equations, if it could not.
    pub fn ode_failure(&self) -> Option<String> {
        self.work.ode_failure.as_ref().map(ToString::to_string)
    }

    /// Whether the last evaluation ran out of steps in the differential equations.
    pub fn was_stiff(&self) -> bool {
        self.work.ode_failure.as_ref().is_some_and(|failure| failure.is_stiff())
    }
}
