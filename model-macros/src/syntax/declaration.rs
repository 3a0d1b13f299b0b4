//! What follows `data` and `param`.

use proc_macro2::Delimiter;
use syn::Result;
use wilks_plan::{Baseline, DataKind};

use super::tokens::Tokens;
use super::{Bound, DataItem, DataList, Expression, Form, Operator, ParameterItem, Precedence};

const PARAMETER_FORMS: &str = "write `a`, `sigma > 0`, `p in 0..1` or `beta[x]`";

impl Tokens {
    pub fn data(&mut self) -> Result<DataList> {
        let mut items = vec![self.data_item()?];
        while self.eat(",") && !self.is_empty() && self.symbol() != ";" && self.word() != "from" {
            items.push(self.data_item()?);
        }
        let table = if self.eat("from") { Some(self.rust()?) } else { None };
        let is_unbound_scalar =
            |item: &&DataItem| item.kind == DataKind::Scalar && item.value.is_none();
        let is_unbound_matrix =
            |item: &&DataItem| item.kind == DataKind::Matrix && item.value.is_none();
        if table.is_some() {
            if let Some(DataItem { name, .. }) = items.iter().find(is_unbound_scalar) {
                return Err(name.place.error(format!(
                    "a table holds columns, not scalars; declare `data {name}: scalar;` on its own"
                )));
            } else if let Some(DataItem { name, .. }) = items.iter().find(is_unbound_matrix) {
                return Err(name.place.error(format!(
                    "a matrix needs its columns named; write `data {name}: matrix = \
                     table.matrix(&[\"a\", \"b\"])?;`"
                )));
            }
        }
        Ok(DataList { items, table })
    }

    fn data_item(&mut self) -> Result<DataItem> {
        self.skip_comments();
        let name = self.name()?;
        if self.symbol() == "." {
            return self.fail(
                "a name cannot hold a dot; write `_`, as `days_ill` finds the column `days.ill`, or \
                 give a field as `data x = record.x;`",
            );
        }
        let mut kind = DataKind::Column;
        if self.eat(":") {
            kind = match self.word().as_str() {
                "column" => DataKind::Column,
                "scalar" => DataKind::Scalar,
                "matrix" => DataKind::Matrix,
                "factor" => DataKind::Factor,
                _ => {
                    return self.fail(
                        "unknown kind of data; write `scalar`, `matrix` or `factor`, or no kind \
                         for a column",
                    );
                }
            };
            self.skip(1);
        }
        let value = if self.eat("=") { Some(self.rust()?) } else { None };
        Ok(DataItem { name, kind, value })
    }

    pub fn parameter(&mut self) -> Result<ParameterItem> {
        self.skip_comments();
        // A `macro_rules!` may pass `sigma > 0` as one expression.
        self.open_invisible();
        let mut item = self.bounded_name()?;
        loop {
            let place = self.place();
            if let Some((operator, value)) = self.inequality()? {
                item.bound(operator, value)?;
            } else if self.eat(":") {
                if !self.eat("int") {
                    return self.fail("a parameter is real unless it is `int`; remove the type");
                }
                item.is_integer = true;
            } else if self.eat("in") {
                item.range(self.expression()?)?;
            } else if self.word() == "start" && item.start.is_none() {
                self.skip(1);
                item.start = Some(self.binary(Precedence::Sum)?);
            } else if self.word() == "baseline" && item.baseline.is_none() {
                self.skip(1);
                item.baseline = Some(self.baseline()?);
            } else {
                let name = &item.name;
                return Err(place.error(match self.symbol().as_str() {
                    "=" => format!(
                        "a parameter takes no value; write `{name} start 1` to start there, or \
                         `let {name} = 1;` to hold it"
                    ),
                    "~" => format!(
                        "a prior is a statement of its own; write `param {name}; {name} ~ ..;`"
                    ),
                    "&&" => format!("two bounds make a range; write `{name} in lo..hi`"),
                    _ => return Ok(item),
                }));
            }
        }
    }

    fn inequality(&mut self) -> Result<Option<(Operator, Expression)>> {
        use Operator::*;
        let Some(operator @ (Less | LessEqual | Greater | GreaterEqual)) = self.operator() else {
            return Ok(None);
        };
        self.eat(operator.symbol());
        Ok(Some((operator, self.binary(Precedence::Sum)?)))
    }

    /// `p`, `p < 1`, `0 < p` or `0 < p < 1`.
    fn bounded_name(&mut self) -> Result<ParameterItem> {
        let first = self.binary(Precedence::Sum)?;
        let Some((operator, second)) = self.inequality()? else { return declared(first) };
        let runs_on =
            self.operator().is_some_and(|next| next.symbol()[..1] == operator.symbol()[..1]);
        let (subject, operator, value) = match first.form {
            Form::Name(_) | Form::Index(..) if !runs_on => (first, operator, second),
            _ => (second, mirrored(operator), first),
        };
        let mut item = declared(subject)?;
        item.bound(operator, value)?;
        Ok(item)
    }

    fn baseline(&mut self) -> Result<Baseline> {
        let is_named = self.symbol() == "-"
            || matches!(self.peek_at(0), Some(proc_macro2::TokenTree::Literal(_)))
            || self.group_at(0, Delimiter::None).is_some();
        if !is_named {
            return match self.word().as_str() {
                word if word.is_empty() || word == "in" || self.at_reserved() => {
                    Ok(Baseline::First)
                }
                word => self.fail(format!("a level is a string; write `baseline \"{word}\"`")),
            };
        }
        let level = self.binary(Precedence::Product)?;
        let unclear =
            || level.place.error("a level is a string or an integer; write `baseline \"white\"`");
        level.as_level().map(Baseline::Named).ok_or_else(unclear)
    }
}

impl Expression {
    /// The level of a factor that it spells, if it is a string or an integer.
    fn as_level(&self) -> Option<String> {
        match &self.form {
            Form::Text(text) => Some(text.clone()),
            Form::Number(number, _) if number.fract() == 0.0 => Some(number.to_string()),
            Form::Negate(inner) => inner.as_level().map(|level| format!("-{level}")),
            _ => None,
        }
    }
}

fn mirrored(operator: Operator) -> Operator {
    match operator {
        Operator::Less => Operator::Greater,
        Operator::LessEqual => Operator::GreaterEqual,
        Operator::Greater => Operator::Less,
        _ => Operator::LessEqual,
    }
}

/// The parameter that `a` or `beta[x]` declares.
fn declared(subject: Expression) -> Result<ParameterItem> {
    let (name, over) = match subject.form {
        Form::Name(name) => (name, None),
        Form::Index(vector, index) => match (vector.form, index.form) {
            (Form::Name(name), Form::Name(over)) => (name, Some(over)),
            _ => {
                return Err(subject.place.error(
                    "a vector takes its length from data; write `beta[x]` for a matrix `x`, or \
                     `u[site]` for a factor",
                ));
            }
        },
        _ => return Err(subject.place.error(format!("expected a parameter; {PARAMETER_FORMS}"))),
    };
    Ok(ParameterItem {
        name,
        over,
        is_integer: false,
        baseline: None,
        lower: None,
        upper: None,
        start: None,
    })
}

impl ParameterItem {
    /// Records that the parameter stands in this relation to `value`.
    fn bound(&mut self, operator: Operator, value: Expression) -> Result<()> {
        let (slot, side) = match operator {
            Operator::Less | Operator::LessEqual => (&mut self.upper, "upper"),
            _ => (&mut self.lower, "lower"),
        };
        if slot.is_some() {
            return Err(value
                .place
                .error(format!("`{}` has a second {side} bound; keep one", self.name)));
        }
        let inclusive = matches!(operator, Operator::LessEqual | Operator::GreaterEqual);
        *slot = Some(Bound { value, inclusive });
        Ok(())
    }

    fn range(&mut self, range: Expression) -> Result<()> {
        match range.form {
            Form::Parentheses(inner) => self.range(*inner),
            Form::Range { lo, hi, inclusive } => {
                let below = if inclusive { Operator::LessEqual } else { Operator::Less };
                lo.map_or(Ok(()), |lo| self.bound(Operator::GreaterEqual, *lo))?;
                hi.map_or(Ok(()), |hi| self.bound(below, *hi))
            }
            _ => Err(range.place.error(format!("expected a range; write `{} in 0..1`", self.name))),
        }
    }
}
