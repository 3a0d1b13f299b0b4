//! Comparisons, logic and `if` expressions.

use wilks_plan::Shape;

use super::lowerer::{Lowerer, Outcome, Reported};
use super::value::Value;
use crate::families::Check;
use crate::graph::{Node, Op};
use crate::syntax::{Expression, Operator, Place};

impl Value<'_> {
    /// The level of a factor that it spells, if it is a string or a whole number.
    pub fn as_level(&self) -> Option<String> {
        match self {
            Self::Text(text) => Some((*text).to_owned()),
            Self::Number(node) => {
                node.as_number().filter(|n| n.fract() == 0.0).map(|n| n.to_string())
            }
            _ => None,
        }
    }
}

impl<'t> Lowerer<'t> {
    fn boolean(&mut self, node: Node) -> Node {
        if node.as_number().is_none() {
            self.booleans.insert(node);
        }
        node
    }

    /// An expression that must be 0 or 1.
    pub fn condition(&mut self, typed: &'t Expression) -> Outcome<Node> {
        let value = self.number(typed)?;
        if self.booleans.contains(&value) || self.is_binary_parameter(value) {
            return Ok(value);
        }
        self.refuse_continuous(value, typed.place)?;
        let cure = format!("compare it, as in `{typed} > 0`");
        if !value.is_data() {
            return self.fail(typed.place, format!("`{typed}` is not a condition; {cure}"));
        }
        let holds = value.equal(0.0).or(value.equal(1.0));
        let problem = format!("but a condition must be 0 or 1; {cure}");
        self.require(Check { holds, subject: typed.to_string(), value, problem }, typed.place)?;
        Ok(value)
    }

    fn is_binary_parameter(&self, node: Node) -> bool {
        let Op::Integer(parameter) = node.op() else { return false };
        let parameter = &self.model.parameters[parameter];
        parameter.shape == Shape::Integer && parameter.lower.is(0.0) && parameter.upper.is(1.0)
    }

    /// A jump in a continuous parameter has no slope to show the solver where it is.
    fn refuse_continuous(&mut self, value: Node, place: Place) -> Outcome<()> {
        if !value.uses_continuous() {
            return Ok(());
        }
        let cause = self.parameter_in(value);
        self.fail(
            place,
            format!(
                "this condition depends on {cause}, which is continuous; use `min`, `max` or \
                 `abs`, or an `int` parameter"
            ),
        )
    }

    pub fn not(&mut self, inner: &'t Expression) -> Outcome<Node> {
        let negated = self.condition(inner)?.negated();
        Ok(self.boolean(negated))
    }

    /// A run of `&&` or of `||`. As in Rust, an operand matters only where those before it leave
    /// the answer open.
    pub fn logic(
        &mut self,
        first: &'t Expression,
        rest: &'t [(Operator, Expression)],
    ) -> Outcome<Node> {
        let is_and = rest[0].0 == Operator::And;
        let operands = std::iter::once(first).chain(rest.iter().map(|(_, operand)| operand));
        let mut total = Node::from(f64::from(is_and));
        for (operand, mut notes) in
            self.each(operands, |l, typed| l.apart(|l| l.condition(typed)))?
        {
            notes.only_where(total, is_and);
            self.notes.absorb(&notes);
            total = if is_and { total.select(operand, 0.0) } else { total.or(operand) };
        }
        Ok(self.boolean(total))
    }

    pub fn comparison(
        &mut self,
        left: &'t Expression,
        &(operator, ref right): &'t (Operator, Expression),
        place: Place,
    ) -> Outcome<Node> {
        let (a, b) = (self.value(left), self.value(right));
        let holds = match (a?, b?) {
            (Value::Factor(factor), level) | (level, Value::Factor(factor)) => {
                let name = &self.model.data[factor].name;
                let is_test = matches!(operator, Operator::Equal | Operator::NotEqual);
                let Some(level) = level.as_level().filter(|_| is_test) else {
                    return self.fail(
                        place,
                        format!(
                            "the factor `{name}` can only be tested for a level; write `{name} \
                             == \"level\"`, or drop `: factor` to use it as a number"
                        ),
                    );
                };
                Node::is_level(factor, &level)
            }
            (Value::Number(_), Value::Text(_)) => {
                return self.fail(
                    left.place,
                    format!(
                        "`{left}` holds numbers, not strings; declare it as `data {left}: factor;`"
                    ),
                );
            }
            (a, b) => {
                let (a, b) = (self.as_number(a, left)?, self.as_number(b, right)?);
                self.refuse_continuous(a, place)?;
                self.refuse_continuous(b, place)?;
                self.note_switch(a, b, place)?;
                match operator {
                    Operator::Less => a.less(b),
                    Operator::LessEqual => a.less_equal(b),
                    Operator::Greater => a.greater(b),
                    Operator::GreaterEqual => a.greater_equal(b),
                    _ => a.equal(b),
                }
            }
        };
        Ok(self.boolean(if operator == Operator::NotEqual { holds.negated() } else { holds }))
    }

    pub fn choice(
        &mut self,
        arms: &'t [(Expression, Expression)],
        otherwise: &'t Expression,
    ) -> Outcome<Node> {
        let tests = self.each(arms, |lowerer, (test, _)| lowerer.apart(|l| l.condition(test)));
        let typed = || arms.iter().map(|(_, value)| value).chain([otherwise]);
        let values = self.each(typed(), |lowerer, typed| lowerer.apart(|l| l.value(typed)))?;
        if values.iter().any(|(value, _)| matches!(value, Value::Distribution(_))) {
            return self.fail(
                arms[0].1.place.to(otherwise.place),
                "an `if` expression chooses between numbers; write `if c { y ~ d1; } else { y ~ \
                 d2; }`",
            );
        }
        let mut values =
            self.each(values.into_iter().zip(typed()), |lowerer, ((value, notes), typed)| {
                lowerer.apart(|lowerer| {
                    lowerer.notes = notes;
                    lowerer.as_number(value, typed)
                })
            })?;
        let (mut value, mut notes) = values.pop().ok_or(Reported)?;
        for ((condition, test_notes), (yes, mut yes_notes)) in tests?.into_iter().zip(values).rev()
        {
            self.spend(notes.size() / 8, otherwise.place)?;
            notes.only_where(condition, false);
            yes_notes.only_where(condition, true);
            notes.absorb(&yes_notes);
            notes.absorb(&test_notes);
            value = condition.select(yes, value);
        }
        self.notes.absorb(&notes);
        Ok(value)
    }
}
