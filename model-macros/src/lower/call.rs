//! Calls: of the language's functions, of the user's own, and of states.

use std::f64::consts::{LOG2_E, LOG10_E};

use wilks_plan::{Coefficient, DataKind};

use super::advice::{foreign_family, nearest, translation};
use super::lowerer::{Lowerer, Outcome, Reported};
use super::reduction::Reduction;
use super::value::{Binding, Closure, Value};
use crate::families::{self, Check, Distribution};
use crate::graph::Node;
use crate::syntax::{Expression, Name};

#[derive(Clone, Copy)]
enum Function {
    Unary(fn(Node) -> Node),
    /// One that is undefined below 0.
    OfNonNegative(fn(Node) -> Node),
    /// One that jumps, so that its argument may have no slope.
    Step(fn(Node) -> Node),
    Pow,
    Abs,
    LogSumExp,
    /// Of one argument. `min` and `max` of several are their extreme.
    Reduce(Reduction),
    Dot,
    /// Of a distribution and the argument with this name.
    OfDistribution(&'static str, fn(&Distribution, Node) -> Node),
    Truncated,
    Shifted,
}

const FUNCTIONS: &[(&str, Function)] = {
    use Function::*;
    &[
        ("exp", Unary(Node::exp)),
        ("exp_m1", Unary(Node::exp_m1)),
        ("ln", OfNonNegative(Node::ln)),
        ("ln_1p", Unary(Node::ln_1p)),
        ("log10", OfNonNegative(|x| LOG10_E * x.ln())),
        ("log2", OfNonNegative(|x| LOG2_E * x.ln())),
        ("sqrt", OfNonNegative(Node::sqrt)),
        ("recip", Unary(Node::recip)),
        ("sin", Unary(Node::sin)),
        ("cos", Unary(Node::cos)),
        ("tan", Unary(Node::tan)),
        ("asin", Unary(|x| 2.0 * (x / (1.0 + ((1.0 - x) * (1.0 + x)).sqrt())).atan())),
        ("acos", Unary(|x| 2.0 * ((1.0 - x) / (1.0 + x)).sqrt().atan())),
        ("atan", Unary(Node::atan)),
        ("sinh", Unary(|x| 0.5 * (x.exp_m1() - (-x).exp_m1()))),
        ("cosh", Unary(|x| 0.5 * (x.exp() + (-x).exp()))),
        ("tanh", Unary(Node::tanh)),
        ("asinh", Unary(asinh)),
        ("acosh", Unary(|x| (x - 1.0 + ((x - 1.0) * (x + 1.0)).sqrt()).ln_1p())),
        ("atanh", Unary(|x| 0.5 * (x.ln_1p() - (-x).ln_1p()))),
        ("ln_gamma", Unary(Node::ln_gamma)),
        ("erf", Unary(Node::erf)),
        ("logistic", Unary(Node::logistic)),
        ("logit", Unary(Node::logit)),
        ("softplus", Unary(Node::softplus)),
        ("floor", Step(Node::floor)),
        ("ceil", Step(|x| -(-x).floor())),
        ("pow", Pow),
        ("powi", Pow),
        ("powf", Pow),
        ("abs", Abs),
        ("log_sum_exp", LogSumExp),
        ("min", Reduce(Reduction::Min)),
        ("max", Reduce(Reduction::Max)),
        ("count", Reduce(Reduction::Count)),
        ("sum", Reduce(Reduction::Sum)),
        ("mean", Reduce(Reduction::Mean)),
        ("sd", Reduce(Reduction::Sd)),
        ("dot", Dot),
        ("ln_pdf", OfDistribution("x", Distribution::ln_pdf)),
        ("pdf", OfDistribution("x", |d, x| d.ln_pdf(x).exp())),
        ("cdf", OfDistribution("x", Distribution::cdf)),
        ("sf", OfDistribution("x", Distribution::sf)),
        ("quantile", OfDistribution("p", Distribution::quantile)),
        ("truncated", Truncated),
        ("shifted", Shifted),
    ]
};

/// ln(x + √(x² + 1)), in a form that cancels neither near 0 nor below it.
fn asinh(x: Node) -> Node {
    let (size, root) = (x.magnitude(), (1.0 + x.square()).sqrt());
    let value = (size + x.square() / (1.0 + root)).ln_1p();
    x.less(0.0).select(-value, value).with_slopes(&[(x, root.recip())])
}

/// A call as typed. A method's receiver is its first argument.
#[derive(Clone, Copy)]
pub struct Call<'t> {
    pub function: &'t Name,
    pub arguments: &'t [Expression],
    pub whole: &'t Expression,
}

impl<'t> Lowerer<'t> {
    /// A value does not hide a function, so `param mean` leaves `mean(y)` its meaning.
    pub fn call(
        &mut self,
        function: &'t Name,
        arguments: &'t [Expression],
        whole: &'t Expression,
    ) -> Outcome<Value<'t>> {
        let (call, name) = (Call { function, arguments, whole }, function.text.as_str());
        let own = self.find(name);
        match own {
            Some(Ok(Binding { value: Value::Closure(closure), .. })) => {
                return self.apply(closure, call);
            }
            Some(Ok(Binding { value: Value::State(state), .. })) => {
                return self.reading(state, call).map(Value::Number);
            }
            _ => {}
        }
        if let Some(&(_, built_in)) = FUNCTIONS.iter().find(|(known, _)| *known == name) {
            return self.built_in(built_in, call);
        } else if families::names().any(|known| known == name) {
            return self.family(call).map(Value::Distribution);
        }
        match own.transpose()? {
            Some(Binding { value: Value::Number(node), .. }) if node.uses_variables() => self.fail(
                whole.place,
                format!(
                    "inside the block `{name}` is its value at time `t`; write `{name}` alone, \
                     and name an initial value with `let`"
                ),
            ),
            Some(own) if !families::names().any(|known| known.eq_ignore_ascii_case(name)) => self
                .fail(
                    function.place,
                    format!(
                        "`{name}` is {}, not a function; write `{name} * (..)` to multiply",
                        own.value.kind()
                    ),
                ),
            _ => self.unknown_function(function),
        }
    }

    fn unknown_function<T>(&mut self, function: &Name) -> Outcome<T> {
        let name = function.text.as_str();
        let is_callable = |own: &&str| {
            matches!(
                self.find(own),
                Some(Ok(Binding { value: Value::Closure(_) | Value::State(_), .. }))
            )
        };
        let own: Vec<&str> = self.known().filter(is_callable).collect();
        let built_in = FUNCTIONS.iter().map(|(known, _)| *known).chain(families::names());
        let near = foreign_family(name)
            .or_else(|| nearest(name, built_in.map(|n| -> &str { n }).chain(own)));
        let cure = match (translation(name), near) {
            _ if self.defined.contains(name) => {
                "move its `let` before this, and out of any block".to_owned()
            }
            _ if name == "gamma" => {
                "write `Gamma(shape, rate)`, or `exp(ln_gamma(x))` for the function".to_owned()
            }
            (Some(translation), _) => format!("write {translation}"),
            (_, Some(near)) => match families::lookup(near) {
                Some(entry) => format!("write `{near}({})`", entry.arguments.join(", ")),
                None => format!("write `{near}`"),
            },
            _ if name.starts_with(char::is_uppercase) => {
                "write its log-density with `loglik += ..;`".to_owned()
            }
            _ => format!("define it with `let {name} = |x| ..;`"),
        };
        let kind = if name.starts_with(char::is_uppercase) { "distribution" } else { "function" };
        self.fail(function.place, format!("unknown {kind} `{name}`; {cure}"))
    }

    /// Fails unless the call has one argument for each of `names`.
    pub fn count_arguments(&mut self, call: Call, names: &[&str]) -> Outcome<()> {
        let (function, wanted, given) = (call.function, names.len(), call.arguments.len());
        if wanted == given {
            return Ok(());
        }
        let (plural, names) = (if wanted == 1 { "" } else { "s" }, names.join(", "));
        self.fail(
            call.whole.place,
            format!(
                "`{function}` takes {wanted} argument{plural}, not {given}; write \
                 `{function}({names})`"
            ),
        )
    }

    /// The call's arguments, which are numbers with these names.
    pub fn numbers(&mut self, call: Call<'t>, names: &[&str]) -> Outcome<Vec<Node>> {
        self.count_arguments(call, names)?;
        self.each(call.arguments, Self::number)
    }

    fn apply(&mut self, closure: Closure<'t>, call: Call<'t>) -> Outcome<Value<'t>> {
        let names: Vec<&str> = closure.names.iter().map(|name| name.text.as_str()).collect();
        self.count_arguments(call, &names)?;
        let arguments =
            self.each(call.arguments, |lowerer, typed| lowerer.binding(|l| l.value(typed)))?;
        self.scoped(|lowerer| {
            lowerer.scope = closure.scope;
            for (name, argument) in names.into_iter().zip(arguments) {
                lowerer.bind(name, Ok(argument));
            }
            lowerer.value(closure.body)
        })
    }

    fn built_in(&mut self, function: Function, call: Call<'t>) -> Outcome<Value<'t>> {
        // The equations' solver steps over a corner, and has no use for a rounded one.
        let is_plain = self.clock.is_some();
        let number = match function {
            Function::Unary(formula) => formula(self.numbers(call, &["x"])?[0]),
            Function::OfNonNegative(formula) => {
                let x = self.numbers(call, &["x"])?[0];
                if x.is_data() && !x.uses_variables() {
                    let (typed, holds) = (&call.arguments[0], x.less(0.0).negated());
                    let problem = format!(
                        "but `{}` needs it to be at least 0; correct it, or leave the row out",
                        call.function
                    );
                    let check = Check { holds, subject: typed.to_string(), value: x, problem };
                    self.require(check, typed.place)?;
                }
                formula(x)
            }
            Function::Step(formula) => {
                let x = self.numbers(call, &["x"])?[0];
                if x.uses_continuous() || x.uses_variables() {
                    return self.fail(
                        call.function.place,
                        format!(
                            "`{}` jumps, so it has no slope to follow; apply it to data or an \
                             `int` parameter",
                            call.function
                        ),
                    );
                }
                formula(x)
            }
            Function::Pow => {
                let arguments = self.numbers(call, &["x", "exponent"])?;
                arguments[0].pow(arguments[1])
            }
            Function::Abs if is_plain => self.numbers(call, &["x"])?[0].magnitude(),
            Function::Abs => self.numbers(call, &["x"])?[0].abs(),
            Function::LogSumExp => self.several(call, Node::log_add_exp)?,
            Function::Reduce(Reduction::Min) if call.arguments.len() > 1 => {
                self.several(call, if is_plain { Node::at_most } else { Node::min })?
            }
            Function::Reduce(Reduction::Max) if call.arguments.len() > 1 => {
                self.several(call, if is_plain { Node::at_least } else { Node::max })?
            }
            Function::Reduce(reduction) => self.reduction(reduction, call)?,
            Function::Dot => self.dot(call)?,
            Function::OfDistribution(argument, formula) => {
                self.count_arguments(call, &["distribution", argument])?;
                let (law, x) = (self.law(&call.arguments[0]), self.number(&call.arguments[1]));
                let (distribution, x) = (law?.distribution, x?);
                if call.function.text.ends_with("pdf") {
                    self.model.densities.push((distribution.clone(), x));
                }
                formula(&distribution, x)
            }
            Function::Shifted => return self.shifted(call).map(Value::Distribution),
            Function::Truncated => return self.truncated(call).map(Value::Distribution),
        };
        Ok(Value::Number(number))
    }

    /// Two or more numbers, combined from the left.
    fn several(&mut self, call: Call<'t>, combine: fn(Node, Node) -> Node) -> Outcome<Node> {
        if call.arguments.len() < 2 {
            self.count_arguments(call, &["a", "b"])?;
        }
        self.each(call.arguments, Self::number)?.into_iter().reduce(combine).ok_or(Reported)
    }

    fn dot(&mut self, call: Call<'t>) -> Outcome<Node> {
        self.count_arguments(call, &["x", "beta"])?;
        let [x, beta] = [0, 1].map(|at| &call.arguments[at]);
        match self.each(call.arguments, Self::value)?[..] {
            [Value::Matrix(matrix), Value::Vector(parameter)]
            | [Value::Vector(parameter), Value::Matrix(matrix)] => {
                let own = &self.model.data[self.data_under(parameter).ok_or(Reported)?];
                if own.kind == DataKind::Matrix {
                    return Ok(Node::coefficient(Coefficient::Dot { matrix, parameter }));
                }
                let (name, factor) = (self.parameter_names[parameter], &own.name);
                self.fail(
                    call.whole.place,
                    format!(
                        "`{name}` has an element for each level of a factor; write \
                         `{name}[{factor}]`"
                    ),
                )
            }
            [Value::Matrix(_), _] => self.fail(
                beta.place,
                format!(
                    "`dot` needs a bare vector parameter; declare `param beta[{x}];`, and scale \
                     the result of `dot({x}, beta)`"
                ),
            ),
            _ => self.fail(
                x.place,
                format!(
                    "`{x}` is not a matrix; declare it as `data {x}: matrix;`, or multiply with `*`"
                ),
            ),
        }
    }
}
