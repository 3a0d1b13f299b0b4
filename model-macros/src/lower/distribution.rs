//! Distributions: families, mixtures and truncation.

use wilks_plan::Measure;

use super::call::Call;
use super::lowerer::{Lowerer, Outcome};
use super::value::{Law, Range, Value};
use crate::families::{self, Distribution};
use crate::graph::Node;
use crate::syntax::{Expression, Form};

/// The longest text of a distribution with its parts spelt out.
const LONGEST_TEXT: usize = 10_000;

impl<'t> Lowerer<'t> {
    pub fn law(&mut self, typed: &'t Expression) -> Outcome<Law> {
        match self.value(typed)? {
            Value::Distribution(law) => Ok(law),
            _ if typed.function() == Some("logistic") => self.fail(
                typed.place,
                format!(
                    "`{typed}` is a number, not a distribution; write `Bernoulli({typed})` or \
                     `Logistic(mu, scale)`"
                ),
            ),
            other => self.fail(
                typed.place,
                format!(
                    "`{typed}` is {}, not a distribution; write one such as `Normal(mu, sigma)`",
                    other.kind()
                ),
            ),
        }
    }

    pub fn family(&mut self, call: Call<'t>) -> Outcome<Law> {
        let Some(entry) = families::lookup(&call.function.text) else {
            return if call.function.text == "Mixture" {
                self.mixture(call)
            } else {
                self.categorical(call)
            };
        };
        let nodes = self.numbers(call, entry.arguments)?;
        let distribution = entry.build(&nodes);
        let typed: Vec<_> = nodes.into_iter().zip(call.arguments).collect();
        self.check_arguments(&distribution, &typed)?;
        let spreads = typed.iter().zip(entry.arguments).filter(|(_, name)| **name != "mu");
        let spreads = spreads.map(|((node, typed), _)| (*node, typed.place)).collect();
        Ok(Law { distribution, text: call.whole.to_string().into(), spreads })
    }

    fn check_arguments(
        &mut self,
        distribution: &Distribution,
        typed: &[(Node, &Expression)],
    ) -> Outcome<()> {
        let texts: Vec<_> = typed.iter().map(|(node, typed)| (*node, typed.to_string())).collect();
        for check in distribution.argument_checks(&texts) {
            // Of equal arguments, as in `Normal(0, 0)`, the later is the scale.
            if let Some((_, argument)) = typed.iter().rfind(|(node, _)| *node == check.value) {
                self.require(check, argument.place)?;
            }
        }
        Ok(())
    }

    /// The weights of a `Mixture` or `Categorical`, with `None` for `_`.
    fn weights(&mut self, typed: &[&'t Expression]) -> Outcome<Vec<Option<Node>>> {
        let is_rest = |typed: &Expression| matches!(typed.form, Form::Rest);
        if let Some(second) = typed.iter().filter(|typed| is_rest(typed)).nth(1) {
            return self
                .fail(second.place, "only one weight can be the remainder; give this one a value");
        }
        self.each(typed, |lowerer, typed| {
            (!is_rest(typed)).then(|| lowerer.number(typed)).transpose()
        })
    }

    fn check_weights(
        &mut self,
        distribution: &Distribution,
        weights: &[Option<Node>],
        typed: &[&Expression],
    ) -> Outcome<()> {
        let given =
            weights.iter().zip(typed).filter_map(|(&weight, &typed)| Some((weight?, typed)));
        self.check_arguments(distribution, &given.collect::<Vec<_>>())
    }

    fn categorical(&mut self, call: Call<'t>) -> Outcome<Law> {
        let typed: Vec<_> = match call.arguments {
            [Expression { form: Form::List(weights), .. }] if weights.len() > 1 => {
                weights.iter().collect()
            }
            _ => {
                return self.fail(
                    call.whole.place,
                    "`Categorical` takes a list of two or more weights; write `Categorical([p0, \
                     p1, _])`",
                );
            }
        };
        let weights = self.weights(&typed)?;
        let distribution = Distribution::categorical(weights.clone());
        self.check_weights(&distribution, &weights, &typed)?;
        Ok(Law { distribution, text: call.whole.to_string().into(), spreads: [].into() })
    }

    fn mixture(&mut self, call: Call<'t>) -> Outcome<Law> {
        let arm = |typed: &'t Expression| match &typed.form {
            Form::Arm(weight, law) => Some((&**weight, &**law)),
            _ => None,
        };
        let arms: Option<(Vec<_>, Vec<_>)> = call.arguments.iter().map(arm).collect();
        let Some((typed, laws)) = arms.filter(|(weights, _)| !weights.is_empty()) else {
            return self.fail(
                call.whole.place,
                "each arm of a mixture needs a weight and a distribution; write `Mixture(w => \
                 d1, _ => d2)`",
            );
        };
        let (weights, laws) = (self.weights(&typed), self.each(laws, Self::law));
        let (weights, laws) = (weights?, laws?);
        let is_point = |law: &&Law| law.distribution.name() == "Point";
        let measures: Vec<_> = laws
            .iter()
            .filter(|law| !is_point(law))
            .map(|law| law.distribution.measure())
            .collect();
        if measures.contains(&Measure::Continuous) && measures.contains(&Measure::Discrete) {
            return self.fail(
                call.whole.place,
                "this mixture would add densities to probabilities; make every arm but a `Point` \
                 continuous, or every arm discrete",
            );
        }
        let texts: Vec<_> = typed
            .iter()
            .zip(&laws)
            .map(|(weight, law)| format!("{weight} => {}", law.text))
            .collect();
        let text = self.spelt_out(format!("Mixture({})", texts.join(", ")), call)?;
        let arms =
            weights.iter().zip(&laws).map(|(&weight, law)| (weight, law.distribution.clone()));
        let distribution = Distribution::mixture(arms.collect());
        self.check_weights(&distribution, &weights, &typed)?;
        let spreads = laws.iter().flat_map(|law| law.spreads.iter().copied()).collect();
        Ok(Law { distribution, text, spreads })
    }

    /// Work on a distribution grows with its text, which a mixture of a mixture twice over doubles.
    fn spelt_out(&mut self, text: String, call: Call) -> Outcome<std::rc::Rc<str>> {
        match text.len() > LONGEST_TEXT {
            true => self.too_large(
                call.whole.place,
                format!("{LONGEST_TEXT} characters in one distribution"),
            ),
            false => Ok(text.into()),
        }
    }

    pub fn truncated(&mut self, call: Call<'t>) -> Outcome<Law> {
        let misuse = "`truncated` takes one range; write `d.truncated(lo..hi)`, and leave out an \
                      end that is open";
        let [law, typed] = call.arguments else { return self.fail(call.function.place, misuse) };
        let (law, range) = (self.law(law), self.value(typed));
        let (law, Value::Range(range)) = (law?, range?) else {
            return self.fail(typed.place, misuse);
        };
        self.check_range(range, &law)?;
        let text = self.spelt_out(format!("{}.truncated({typed})", law.text), call)?;
        let distribution = law.distribution.truncated(range.window);
        let end = match &typed.form {
            Form::Range { hi: Some(hi), .. } => hi,
            _ => typed,
        };
        self.check_arguments(&distribution, &Vec::from_iter(range.window.hi.map(|hi| (hi, end))))?;
        Ok(Law { distribution, text, ..law })
    }

    pub fn shifted(&mut self, call: Call<'t>) -> Outcome<Law> {
        let [law, typed] = call.arguments else {
            let misuse = "`shifted` takes one number; write `d.shifted(threshold)`";
            return self.fail(call.function.place, misuse);
        };
        let (law, by) = (self.law(law), self.number(typed));
        let (law, by) = (law?, by?);
        if by.uses_continuous() && law.distribution.measure() == Measure::Discrete {
            return self.fail(
                typed.place,
                "counts shift by whole numbers; use data or an `int` parameter",
            );
        }
        let text = self.spelt_out(format!("{}.shifted({typed})", law.text), call)?;
        let distribution = law.distribution.shifted(by);
        self.check_arguments(&distribution, &[(by, typed)])?;
        Ok(Law { distribution, text, ..law })
    }

    /// Refuses a range of `law`'s values that cannot mean what it says.
    pub fn check_range(&mut self, Range { window, place }: Range, law: &Law) -> Outcome<()> {
        let [lo, hi] = [window.lo, window.hi].map(|end| end.and_then(Node::as_number));
        if window.lo.is_none() && window.hi.is_none() {
            self.fail(place, "both ends of this range are open; give it at least one")
        } else if window.inclusive && law.distribution.measure() == Measure::Continuous {
            self.fail(
                place,
                "`..=` counts whole values, but the distribution is continuous; write `lo..hi`, \
                 or `lo..hi + 1` to cover the whole last day",
            )
        } else if lo.zip(hi).is_some_and(|(lo, hi)| lo > hi) {
            self.fail(place, "this range is empty; put its lower end first")
        } else {
            Ok(())
        }
    }
}
