//! `~`: observations and priors.

use wilks_plan::{Coefficient, Measure, Role};

use super::Sampling;
use super::expression::data_of;
use super::lowerer::{Lowerer, Outcome};
use super::statement::Term;
use super::value::{Law, Range, Value};
use crate::families::{Check, Response, Window};
use crate::graph::{Node, Op, Rows};
use crate::syntax::Expression;

impl<'t> Lowerer<'t> {
    pub fn sampling(
        &mut self,
        subject: &'t Expression,
        distribution: &'t Expression,
    ) -> Outcome<Term> {
        let (left, law) = (self.value(subject), self.law(distribution));
        let (left, law) = (left?, law?);
        let (role, response) = match left {
            Value::Range(range) => {
                self.check_range(range, &law)?;
                (Role::Observed, Response::Censored(self.window(range)?))
            }
            Value::Delay(events) => (Role::Observed, self.delay(events, &law)?),
            Value::Factor(_) => {
                return self.fail(
                    subject.place,
                    format!(
                        "a factor's levels are not numbers; observe `{subject} == \"level\"` \
                         with `Bernoulli`, or `({subject} == \"mid\") + 2 * ({subject} == \
                         \"high\")` with `Categorical`"
                    ),
                );
            }
            left => {
                let value = self.as_number(left, subject)?;
                match value.is_data() {
                    true => (Role::Observed, Response::Exact(self.exact(value, subject)?)),
                    false => {
                        (Role::Prior(self.prior(value, subject, &law)?), Response::Exact(value))
                    }
                }
            }
        };
        let subject_text = subject.to_string();
        let (mut contribution, checks) = law.distribution.observe(response, &subject_text);
        if let Role::Prior(parameter) = role {
            contribution.edges.extend(law.distribution.prior_edges(parameter));
        }
        // A delay's range is not one that its truncation applies to.
        let window = (!matches!(response, Response::Delay { .. })).then_some(contribution.range);
        contribution.slacks = law.distribution.slacks(window, &|parameter| {
            let declared = &self.model.parameters[parameter];
            let lower = declared.lower.as_number().unwrap_or(f64::NEG_INFINITY);
            [lower, declared.upper.as_number().unwrap_or(f64::INFINITY)]
        });
        let is_hypothesis = role == Role::Observed
            && self.branches.iter().any(|branch| !branch.condition.is_data());
        let (support, checks): (Vec<_>, Vec<_>) =
            checks.into_iter().partition(|check| is_hypothesis && !check.holds.is(0.0));
        for check in checks {
            self.require(check, subject.place)?;
        }
        let ends = match response {
            Response::Exact(value) => vec![Some(value)],
            Response::Censored(window) => vec![window.lo, window.hi],
            Response::Delay { onset, exposure } => {
                vec![onset.lo, onset.hi, exposure.lo, exposure.hi]
            }
        };
        let rows =
            ends.into_iter().flatten().map(Node::rows).fold(contribution.value.rows(), Rows::join);
        let sampling = Sampling {
            subject: subject_text,
            distribution_text: law.text.to_string(),
            response,
            distribution: law.distribution,
        };
        let text = format!("{subject} ~ {distribution}");
        Ok(Term { text, role, rows, contribution, sampling: Some(sampling), support })
    }

    fn exact(&mut self, value: Node, typed: &Expression) -> Outcome<Node> {
        if data_of(value).is_none() {
            let holds = value.magnitude().less(f64::INFINITY);
            let problem = "but an observation must be finite; model the data as they are, or \
                           leave the row out"
                .to_owned();
            self.require(Check { holds, subject: typed.to_string(), value, problem }, typed.place)?;
        }
        Ok(value.response())
    }

    fn window(&mut self, Range { window, place }: Range) -> Outcome<Window> {
        if let Some(end) = [window.lo, window.hi].into_iter().flatten().find(|end| !end.is_data()) {
            let cause = self.parameter_in(end);
            return self.fail(
                place,
                format!(
                    "a range on the left of `~` is data, but this depends on {cause}; move that \
                     to the right, or limit a prior with `.truncated(lo..hi)`"
                ),
            );
        }
        Ok(Window {
            lo: window.lo.map(Node::response),
            hi: window.hi.map(Node::response),
            ..window
        })
    }

    fn delay(&mut self, [onset, exposure]: [Range; 2], law: &Law) -> Outcome<Response> {
        if exposure.window.lo.is_none() || exposure.window.hi.is_none() {
            return self.fail(
                exposure.place,
                "the subtracted event is uniform in its window, which must be finite; give it \
                 both ends",
            );
        }
        self.check_range(
            Range { window: Window { inclusive: false, ..onset.window }, ..onset },
            law,
        )?;
        Ok(Response::Delay { onset: self.window(onset)?, exposure: self.window(exposure)? })
    }

    /// The parameter that a left side which is not data must be.
    fn prior(&mut self, value: Node, typed: &Expression, law: &Law) -> Outcome<usize> {
        let parameters = value.parameters();
        let is_bare = |&parameter: &usize| {
            matches!(value.op(), Op::Parameter(_) | Op::Integer(_))
                || self.data_under(parameter).is_some()
                    && value == Node::coefficient(Coefficient::Elements(parameter))
        };
        let Some(parameter) = parameters.first().copied().filter(is_bare) else {
            let cause = self.parameter_in(value);
            let has_data = value.contains(|node| matches!(node.op(), Op::Column(_)));
            return self.fail(
                typed.place,
                match has_data {
                    true => format!(
                        "`{typed}` mixes data and {cause}, so its density lacks a Jacobian; move \
                         the parameter to the right, as in `y ~ d.shifted(m)`, or write the term \
                         with `loglik +=`"
                    ),
                    false => format!(
                        "`{typed}` transforms {cause}, so its density lacks a Jacobian; put the \
                         prior on the bare parameter, or write the term with `logprior +=`"
                    ),
                },
            );
        };
        if value.uses_continuous() && law.distribution.measure() == Measure::Discrete {
            return self.fail(
                typed.place,
                format!(
                    "`{typed}` is a continuous parameter, but its distribution is discrete; \
                     declare it as `{typed}: int in lo..=hi`, or as data"
                ),
            );
        }
        if self.data_under(parameter).is_some() {
            self.prior_spreads
                .extend(law.spreads.iter().map(|&(node, place)| (parameter, node, place)));
        }
        Ok(parameter)
    }
}
