//! Expressions as text, spaced as rustfmt would, for messages and summaries.

use std::fmt::{Display, Formatter, Result};

use super::{Expression, Form, Name};

impl Display for Name {
    fn fmt(&self, f: &mut Formatter) -> Result {
        f.write_str(&self.text)
    }
}

fn list(items: &[impl Display]) -> String {
    items.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ")
}

impl Display for Expression {
    fn fmt(&self, f: &mut Formatter) -> Result {
        match &self.form {
            Form::Number(_, spelling) => f.write_str(spelling),
            Form::Text(text) => write!(f, "{text:?}"),
            Form::Name(name) => name.fmt(f),
            Form::Rest => f.write_str("_"),
            Form::Parentheses(inner) => write!(f, "({inner})"),
            Form::Negate(inner) => write!(f, "-{inner}"),
            Form::Not(inner) => write!(f, "!{inner}"),
            Form::Chain(first, rest) => {
                first.fmt(f)?;
                rest.iter().try_for_each(|(by, next)| write!(f, " {} {next}", by.symbol()))
            }
            Form::Range { lo, hi, inclusive } => {
                lo.iter().try_for_each(|lo| lo.fmt(f))?;
                f.write_str(if *inclusive { "..=" } else { ".." })?;
                hi.iter().try_for_each(|hi| hi.fmt(f))
            }
            Form::Call { function, arguments, is_method: true } => {
                write!(f, "{}.{function}({})", arguments[0], list(&arguments[1..]))
            }
            Form::Call { function, arguments, .. } => write!(f, "{function}({})", list(arguments)),
            Form::Index(vector, index) => write!(f, "{vector}[{index}]"),
            Form::List(items) => write!(f, "[{}]", list(items)),
            Form::Arm(weight, distribution) => write!(f, "{weight} => {distribution}"),
            Form::If(arms, otherwise) => {
                arms.iter().try_for_each(|(test, value)| write!(f, "if {test} {value} else "))?;
                otherwise.fmt(f)
            }
            Form::Block(definitions, value) => {
                f.write_str("{ ")?;
                definitions.iter().try_for_each(|d| write!(f, "let {} = {}; ", d.name, d.value))?;
                write!(f, "{value} }}")
            }
            Form::Closure(names, body) => write!(f, "|{}| {body}", list(names)),
        }
    }
}
